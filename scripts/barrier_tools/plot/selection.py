"""-a, -t, --ranks and --pattern: which of the cases in the files are drawn and exported."""

import argparse
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import product

from barrier_tools.cli import Parser, UserError, listed
from barrier_tools.files.predictions import Prediction
from barrier_tools.files.results import Case, Parameters, Series

Subject = Case | Prediction

_UNITS = {"": 1, "ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "min": 6e10}
_UNITS |= {"h": 3.6e12, "b": 1}
for _power, _letter in enumerate("kmg", 1):
    _UNITS |= {
        _letter: 1024**_power,
        f"{_letter}ib": 1024**_power,
        f"{_letter}b": 1000**_power,
    }


def _normalized(text: str) -> str:
    return text.strip().lower().replace("_", "-")


def _covers(text: str, value: float | str) -> bool:
    """Whether `text` matches `value`. It is a word, an amount such as 2us or 64KiB, or a range."""
    if isinstance(value, str):
        return text == _normalized(value)
    ends = [re.fullmatch(r" *(\d*\.?\d+) *(\D*?) *", end) for end in re.split(r"\.\.|-", text)]
    amounts = [round(float(end[1]) * _UNITS[end[2]]) for end in ends if end and end[2] in _UNITS]
    return len(amounts) == len(ends) <= 2 and amounts[0] <= value <= amounts[-1]


def _items(text: str, names: Collection[str]) -> Iterator[str]:
    """Splits an option's list into items that have one value for each parameter. After a value,
    only one of `names` starts a new item."""
    items: list[str] = []
    for part in _normalized(text).split(","):
        if items and "=" in items[-1] and re.split("[:/]", part)[0].strip() not in names:
            items[-1] += f",{part}"
        else:
            items.append(part.strip())
    for item in items:
        item, slash, transport = item.partition("/")
        name, *settings = item.split(":")
        choices = [
            [f":{key.strip()}={value.strip()}" for value in values.split(",")]
            for key, _, values in (setting.partition("=") for setting in settings)
        ]
        yield from (name + "".join(each) + slash + transport for each in product(*choices))


def _matches(item: str, name: str, parameters: Parameters) -> bool:
    """Whether an item such as "tree:radix=2..4" matches this name with these parameters."""
    wanted, *settings = item.split(":")
    values = {_normalized(key.removesuffix("_ns")): value for key, value in parameters}
    return wanted in (_normalized(name), "all") and all(
        key in values and _covers(text, values[key])
        for key, _, text in (setting.partition("=") for setting in settings)
    )


def _is_barrier(item: str, subject: Subject) -> bool:
    """Whether an item of -a matches the subject's barrier."""
    name, _, transport = item.partition("/")
    series = subject.series
    is_rival = name == "rivals" and series.wait == "library"
    return transport in ("", series.transport) and (
        is_rival or _matches(name, series.algorithm, subject.parameters)
    )


def series_called(text: str, subjects: Sequence[Subject]) -> list[Series]:
    """Returns a barrier for each name that an item of -a matches, whatever its wait."""
    found = (
        each.series
        for each in subjects
        if each.series.name == text.strip() or _is_barrier(_normalized(text), each)
    )
    return list({series.name: series for series in found}.values())


def _has_ranks(most: int, item: str, subject: Subject) -> bool:
    """Whether an item of --ranks matches the subject. `most` is the rank count that "all" means."""
    ranks = subject.scene.ranks
    named = {"pow2": ranks > 1 and ranks.bit_count() == 1, "all": ranks == most}
    return named[item] if item in named else _covers(item, ranks)


def _has_pattern(item: str, subject: Subject) -> bool:
    return _matches(item, subject.scene.pattern.partition(":")[0], subject.pattern_parameters)


class _Axis:
    """One of the options that choose cases. An item that matches none of `subjects` is refused."""

    def __init__(
        self,
        flag: str,
        texts: list[str],
        subjects: Sequence[Subject],
        name_of: Callable[[Subject], str],
        matches: Callable[[str, Subject], bool],
    ) -> None:
        self._name_of = name_of
        self._matching: dict[str, set[str]] = {}
        examples = {name_of(each): each for each in subjects} if texts else {}
        names = {_normalized(re.split("[:#/]", name)[0]) for name in examples}
        for item in _items(",".join(texts), names) if texts else ():
            self._matching[item] = {
                name for name, example in examples.items() if matches(item, example)
            }
            if not self._matching[item]:
                there = listed(list(examples), len(examples)) if examples else "no cases"
                raise UserError(f"{flag} '{item}' matches nothing; the files have {there}")

    @property
    def items(self) -> list[str]:
        return list(self._matching)

    def naming(self, subject: Subject) -> list[str]:
        """Returns the items that match `subject`."""
        return [item for item, names in self._matching.items() if self._name_of(subject) in names]

    def takes(self, subject: Subject) -> bool:
        return not self._matching or bool(self.naming(subject))


def add_options(parser: Parser) -> None:
    for flags, example in (
        (("-a", "--algorithm"), "Only these, as in tuned,tree:radix=2..4/shm"),
        (("-t", "--transport"), "shm, mpi, rma or threads"),
        (("--ranks",), "2,4,8 or 2..16 or pow2,all"),
        (("--pattern",), "Such as back-to-back,late:delay=5us"),
    ):
        parser.options.add_argument(
            *flags, action="append", default=[], metavar="LIST", help=example
        )


class Selection:
    """The cases and predictions that the user's options choose."""

    def __init__(self, options: argparse.Namespace, subjects: Sequence[Subject]) -> None:
        has_ranks = partial(_has_ranks, max((each.scene.ranks for each in subjects), default=0))
        self._barriers = _Axis(
            "-a", options.algorithm, subjects, lambda subject: subject.series.name, _is_barrier
        )
        self._transports = _Axis(
            "-t",
            options.transport,
            subjects,
            lambda subject: subject.series.transport,
            lambda item, subject: item == subject.series.transport,
        )
        self._ranks = _Axis(
            "--ranks", options.ranks, subjects, lambda subject: str(subject.scene.ranks), has_ranks
        )
        self._patterns = _Axis(
            "--pattern",
            options.pattern,
            subjects,
            lambda subject: subject.scene.pattern,
            _has_pattern,
        )
        self.names_barriers = bool(self._barriers.items)
        self.limits_barriers = bool(self._barriers.items or self._transports.items)
        self.asks_for_one_rank = any(_covers(item, 1) for item in self._ranks.items)
        if subjects and not any(map(self.takes, subjects)):
            there = list(dict.fromkeys(f"{each.series.name} at {each.scene}" for each in subjects))
            raise UserError(f"no case fits all choices at once; the files have {listed(there, 12)}")

    def takes_scene(self, subject: Subject) -> bool:
        return self._ranks.takes(subject) and self._patterns.takes(subject)

    def takes(self, subject: Subject) -> bool:
        # A name's own transport holds whatever -t says, and so do threads that -a asks for.
        has_own = any("/" in item for item in self._barriers.naming(subject))
        has_own |= subject.series.transport == "threads" and self.names_barriers
        is_over = has_own or self._transports.takes(subject)
        return is_over and self._barriers.takes(subject) and self.takes_scene(subject)

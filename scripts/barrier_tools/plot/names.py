"""What barriers and sets are called: --rename, and labels without what all of them share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from barrier_tools.cli import UserError, listed, printable
from barrier_tools.files.results import OVER, Series
from barrier_tools.plot.selection import Subject, series_called
from barrier_tools.statistics.summary import ResultSet


class Key(NamedTuple):
    """A line or a row of a figure: a barrier in a set."""

    series: Series
    # A prediction belongs to no set.
    results: ResultSet | None = None


def _settings_of(series: Series) -> list[str]:
    return series.choice.split(":")[1:]


def _shared_settings(variants: Sequence[Series]) -> list[str]:
    first, *others = map(_settings_of, variants)
    return [setting for setting in first if all(setting in other for other in others)]


def _titles(title: str, variants: list[Series]) -> Iterator[tuple[str, str]]:
    """Yields each variant's name with its new title. Several variants keep the parameters that tell
    them apart."""
    shared = _shared_settings(variants)
    for series in variants:
        parts = [title, *(each for each in _settings_of(series) if each not in shared)]
        if len({each.algorithm for each in variants}) > 1:
            parts.insert(1, series.algorithm)
        transport = (
            f"/{series.transport}" if len({variant.transport for variant in variants}) > 1 else ""
        )
        yield series.name, ":".join(parts) + transport


class Renaming:
    """The user's --rename options. An old name that is neither a barrier's nor a set's is
    refused."""

    def __init__(self, texts: list[str], subjects: Sequence[Subject], sets: list[str]) -> None:
        self.barriers: dict[str, str] = {}
        self.sets: dict[str, str] = {}
        matches = [self._read(text, subjects, sets) for text in texts]
        # A name for one variant overrides a name for all, whichever is given first.
        for title, variants in sorted(matches, key=lambda match: -len(match[1])):
            self.barriers.update(_titles(title, variants) if variants else ())
        for names in (self.barriers, {name: name for name in sets} | self.sets):
            for new in names.values():
                if len(olds := [old for old, other in names.items() if other == new]) > 1:
                    raise UserError(f"--rename would call {listed(olds)} both '{new}'")

    def _read(
        self, text: str, subjects: Sequence[Subject], sets: list[str]
    ) -> tuple[str, list[Series]]:
        """Reads one OLD=NEW. Returns the new name and the barriers that are to have it."""
        # Both names may hold an =, so the longest old name that exists is meant.
        for index in reversed([index for index, letter in enumerate(text) if letter == "="]):
            old, new = text[:index], printable(text[index + 1 :]).strip()
            variants = series_called(old, subjects) if old not in sets else []
            if new and old in sets:
                self.sets[old] = new
            if new and (variants or old in sets):
                return new, variants
        there = list(dict.fromkeys([*sets, *(each.series.name for each in subjects)]))
        raise UserError(
            f"--rename takes OLD=NEW, and '{text}' renames nothing; the files have "
            f"{listed(there, len(there)) if there else 'no cases'}"
        )

    def of(self, series: Series) -> Series:
        return series._replace(title=self.barriers.get(series.name, ""))


def full_name(series: Series) -> str:
    return "MPI_Barrier" if series.is_mpi_barrier and not series.title else series.label


def short_names(barriers: Iterable[Series]) -> tuple[dict[Series, str], str]:
    """Returns each barrier's name without the parts that all but MPI_Barrier share, and sentences
    that name those parts."""
    barriers = list(dict.fromkeys(barriers))
    names = {series: full_name(series) for series in barriers}
    ours = [series for series in barriers if not series.is_mpi_barrier]
    library = [names[series] for series in barriers if series.is_mpi_barrier]
    subject = f"All but {library[0]}" if library else "All"
    sentences = []

    def drop(part: str, among: list[Series], sentence: str) -> None:
        for series in among:
            start = len(series.title or series.algorithm)
            # The part must end where it does, or :radix=2 would be cut out of :radix=24.
            rest = re.sub(re.escape(part) + "(?=[:/ #]|$)", "", names[series][start:], count=1)
            names[series] = names[series][:start] + rest
        sentences.append(sentence)

    if len(transports := {series.transport for series in ours}) == 1:
        (transport,) = transports
        drop(f"/{transport}", ours, f"{subject} run {OVER.get(transport, transport)}.")
    waits = {series.wait for series in ours} - {"library"}
    if len(waits) == 1 and (wait := min(waits)) != "spin":
        drop(f" ({wait})", ours, f"Where there is a choice, the wait is {wait}.")
    for algorithm in dict.fromkeys(series.algorithm for series in ours):
        variants = [series for series in ours if series.algorithm == algorithm and not series.title]
        for setting in (
            _shared_settings(variants) if len({variant.choice for variant in variants}) > 1 else ()
        ):
            drop(f":{setting}", variants, f"Each {algorithm} has {setting}.")
    return names, " ".join(sentences)


def labels_of(keys: Iterable[Key], is_short: bool = True) -> tuple[dict[Key, str], str]:
    """Returns each key's label, and sentences on what the labels leave out. A label names its set
    only if there are several sets, and its barrier likewise."""
    keys = list(keys)
    barriers = list(dict.fromkeys(key.series for key in keys))
    names, shared = (
        short_names(barriers)
        if is_short
        else ({series: full_name(series) for series in barriers}, "")
    )
    if len({key.results for key in keys}) < 2:
        return {key: names[key.series] for key in keys}, shared
    sets = {key: key.results.label if key.results else "predicted" for key in keys}
    if len(barriers) > 1:
        return {key: f"{names[key.series]}, {sets[key]}" for key in keys}, shared
    return sets, f"All are {full_name(barriers[0])}."

"""Reads result files. docs/reference.md describes them."""

import dataclasses
import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from barrier_tools.cli import counted
from barrier_tools.files.identity import Identity
from barrier_tools.files.records import field, read_json

FORMAT = 1

Interval = tuple[float, float]

OVER = {
    "shm": "over shared memory",
    "mpi": "over messages",
    "rma": "over one-sided MPI",
    "threads": "among threads",
}


class Scene(NamedTuple):
    """The conditions of a case, apart from its barrier. The cases of one scene are ranked
    together."""

    ranks: int
    placement: str
    pattern: str
    teams: int = 1

    @property
    def size(self) -> str:
        return self.size_from(self.ranks)

    def size_from(self, least: int) -> str:
        """Names the range of rank counts from `least` to this scene's, as in "2 to 8 ranks"."""
        ranks = counted(self.ranks, "rank")
        if least < self.ranks:
            ranks = f"{least} to {ranks}"
        return f"{self.teams} teams of {ranks}" if self.teams > 1 else ranks

    @property
    def has_work(self) -> bool:
        return self.pattern.startswith(("work", "overlap"))

    @property
    def times_single_calls(self) -> bool:
        return self.pattern.startswith(("late", "random", "per-call"))

    @property
    def setting(self) -> str:
        """The teams and the placement, which stay the same along an axis of rank counts."""
        return f"{self.teams} teams, {self.placement}" if self.teams > 1 else self.placement

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.size, self.placement, self.pattern]))


class Series(NamedTuple):
    """A barrier, whatever the scene."""

    algorithm: str
    # The algorithm with the parameters that it was given, as in "dissemination:radix=4".
    choice: str
    transport: str
    wait: str
    # What the user calls it, if anything.
    title: str = ""

    @property
    def name(self) -> str:
        return f"{self.choice}/{self.transport}" if self.transport else self.choice

    @property
    def label(self) -> str:
        name = self.title or self.name
        return name if self.wait in ("spin", "library") else f"{name} ({self.wait})"

    @property
    def is_mpi_barrier(self) -> bool:
        return self.choice == "mpi-barrier"


class Measure(NamedTuple):
    """Which figure a case is judged by."""

    key: str = "median_ns"
    unit: str = "ns"
    higher_is_better: bool = False


# Names and values, sorted by name. Parameters left at their defaults are included.
Parameters = tuple[tuple[str, float | str], ...]


@dataclass(frozen=True, slots=True)
class Case:
    """One barrier in one scene, as one launch measured it."""

    name: str
    series: Series
    scene: Scene
    status: str
    reason: str
    figures: Mapping[str, float]
    measure: Measure = Measure()
    parameters: Parameters = ()
    pattern_parameters: Parameters = ()
    chosen: str = ""
    oversubscribed: bool = False
    cpus: tuple[int, ...] = ()
    baseline: str = ""
    # What the user calls the baseline, if anything.
    baseline_title: str = ""
    intervals: Mapping[str, Interval] = dataclasses.field(default_factory=dict)
    same_as: str = ""
    escapes_noise: bool = True
    # Each of the next two fields holds a value for each round.
    rounds_ns: Sequence[float] = ()
    core_to_core_by_round: Sequence[float] = ()

    @property
    def barrier(self) -> str:
        """A key that is equal for cases that run the very same barrier."""
        return self.same_as or self.name

    @property
    def baseline_label(self) -> str:
        name = "/".join(self.baseline.split("/")[:2])
        return self.baseline_title or ("MPI_Barrier" if name == "mpi-barrier/mpi" else name)

    @property
    def pause_margin_factor(self) -> float:
        """The factor by which the time may be off through the barrier's own pauses. Their cost is
        one figure for all rounds, so the scatter of the rounds does not show its uncertainty."""
        return 1 + self.figures.get("own_pauses_margin_ns", 0) / self.figures["median_ns"]

    @property
    def faulty(self) -> bool:
        return self.status in ("wrong", "hung", "failed")


class LaunchWarning(NamedTuple):
    message: str
    # The cases that the warning is about. It is empty if the warning is about all.
    cases: frozenset[str]


class Findings(NamedTuple):
    """What `barrier-bench library` found out."""

    # Pairs of a statement's basis, which is "observed" or "source", and its text.
    statements: list[tuple[str, str]]
    verdict: str
    advice: dict[str, str]
    # The variables to launch with, by the name of what they switch on.
    suggestions: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Launch:
    """One result file."""

    path: Path
    complete: bool
    label: str = ""
    host: str = ""
    date: str = ""
    environment: dict[str, Any] = dataclasses.field(default_factory=dict)
    identity: Identity | None = None
    # The fingerprint is equal only for copies of one file. It is empty before 0.3.0.
    fingerprint: str = ""
    warnings: dict[str, LaunchWarning] = dataclasses.field(default_factory=dict)
    cases: list[Case] = dataclasses.field(default_factory=list)
    findings: Findings | None = None
    # Why a sweep's launch failed, if it left nothing but its output, which is then the `path`.
    crash: str = ""
    # The launches of one turn of an interleaved sweep have the same `turn`.
    turn: str = ""
    # True if the launch did not finish, and is kept only for the faults that it found.
    only_faults: bool = False
    # True for a launch of a user's program, and false for one of the benchmark.
    of_program: bool = False
    # The line of a program's output that its figure was read from.
    figure_line: str = ""

    @property
    def set_name(self) -> str:
        return self.path.resolve().parent.name if self.turn else ""

    def warns_of(self, code: str, case_name: str) -> bool:
        warning = self.warnings.get(code)
        return warning is not None and (not warning.cases or case_name in warning.cases)

    def faults_alone(self) -> "Launch":
        """Returns the launch without its times. Beside finished launches, the times of an
        unfinished one do not count, but a hang that it found does."""
        return replace(self, cases=[case for case in self.cases if case.faulty], only_faults=True)


_INTERVAL_OF = {"median_ns": "ci_ns", "speedup": "speedup_ci", "overhead_ns": "overhead_ci_ns"}
_FIGURES = [*_INTERVAL_OF, "handover_ns", "p50_ns", "p90_ns", "p99_ns", "p999_ns", "max_ns"]
_FIGURES += ["predicted_ns", "cpu_share", "noise_share", "own_pauses_margin_ns"]


def figure_in(value: Any, key: str) -> float:
    """Returns `value` if it is a valid figure. `key` names its field in the error."""
    if not isinstance(value, (int, float)) or not math.isfinite(value):
        raise ValueError(f"the field '{key}' holds {value!r:.40}, which is no finite number")
    if value < 0 and not key.startswith("overhead"):
        raise ValueError(f"the field '{key}' is negative")
    return float(value)


@lru_cache(maxsize=1024)
def _cpus(listed: tuple[Any, ...]) -> tuple[int, ...]:
    """Cases share one cached list of CPUs, since on a big node that list is most of a case."""
    return tuple(int(figure_in(cpu, "cpus")) for cpu in listed)


def parameters_in(record: Any, key: str) -> Parameters:
    return tuple(
        (name, value if isinstance(value, (int, float)) and math.isfinite(value) else str(value))
        for name, value in sorted(field(record, key, dict, {}).items())
    )


class _Samples:
    """Takes the rows of `benchmarks` out of a document as it is parsed. They are most of a file."""

    def __init__(self) -> None:
        self.rounds_ns: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.core_to_core_by_round: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def take(self, record: dict[str, Any]) -> Any:
        """The JSON parser's hook for each object. It keeps only the times of a sample's row, which
        saves memory, and returns other objects as they are."""
        if "real_time" not in record or "host_name" in record:
            return record
        if record.keys() & {"aggregate_name", "error_occurred", "skipped"}:
            return self
        self.rounds_ns[record.get("name", "")].append(figure_in(record["real_time"], "real_time"))
        if core_to_core_ns := record.get("handover_ns"):
            self.core_to_core_by_round[record.get("name", "")].append(core_to_core_ns)
        return self


def _read_case(record: Any, samples: _Samples) -> Case:
    name = field(record, "name", str)
    plain, mark, repeat = name.partition("#")
    parts = plain.split("/")
    ranks = field(record, "ranks", int)
    teams = field(record, "teams", int, 1)
    if min(ranks, teams) < 1:
        raise ValueError(f"the case '{name}' has {ranks} ranks and {counted(teams, 'team')}")
    cpus = _cpus(tuple(field(record, "cpus", list, [])))
    status = field(record, "status", str)
    figures = {key: figure_in(record[key], key) for key in _FIGURES if record.get(key) is not None}
    intervals = {}
    for figure, key in _INTERVAL_OF.items():
        if bounds := field(record, key, list, []):
            intervals[figure] = (figure_in(bounds[0], key), figure_in(bounds[-1], key))
    return Case(
        name=name,
        series=Series(
            field(record, "algorithm", str),
            parts[0] + mark + repeat,
            field(record, "transport", str),
            field(record, "wait", str),
        ),
        scene=Scene(ranks, field(record, "placement", str), parts[-1], teams),
        parameters=parameters_in(record, "parameters"),
        pattern_parameters=parameters_in(record, "pattern_parameters"),
        status=status,
        reason=field(record, "reason", str, ""),
        chosen=field(record, "chosen", str, ""),
        oversubscribed=field(record, "oversubscribed", bool, len(set(cpus)) < len(cpus)),
        cpus=cpus,
        baseline=field(record, "baseline", str, ""),
        figures=figures if status == "ok" else {},
        intervals=intervals,
        same_as=field(record, "same_as", str, ""),
        escapes_noise=field(record, "escapes_noise", bool, True),
        rounds_ns=samples.rounds_ns.get(name, ()),
        core_to_core_by_round=samples.core_to_core_by_round.get(name, ()),
    )


def read_document(path: Path) -> Any:
    """Parses any of our JSON files. A result file's samples are kept in little memory."""
    return read_json(path, _Samples().take)


def require_format(record: Any) -> None:
    version = field(record, "format", int)
    if version != FORMAT:
        cure = "; a newer barrier-bench reads it" if version > FORMAT else ""
        raise ValueError(f"it has format {version}, and this version reads {FORMAT}{cure}")


def _findings(ours: Any) -> Findings | None:
    """Reads what `barrier-bench library` concluded. Other commands' files have no such part."""
    library = field(ours, "library", dict, {})
    if not library:
        return None
    return Findings(
        [
            (field(each, "basis", str), field(each, "text", str))
            for each in field(library, "statements", list, [])
        ],
        field(library, "verdict", str, ""),
        field(ours, "advice", dict, {}),
        {
            field(each, "name", str): field(each, "variables", dict)
            for each in field(library, "suggestions", list, [])
        },
    )


def launch_from(path: Path, document: Any) -> Launch:
    if not isinstance(document, dict) or "barrier_bench" not in document:
        raise ValueError("it is not a result file of barrier-bench: it has no 'barrier_bench' key")
    ours = document["barrier_bench"]
    require_format(ours)
    rows = field(document, "benchmarks", list, [])
    samples = next((row for row in rows if isinstance(row, _Samples)), _Samples())
    cases = [_read_case(record, samples) for record in field(ours, "cases", list)]
    date = field(document.get("context"), "date", str, "")
    identity = Identity.read(ours.get("identity"))
    times = tuple(case.figures["median_ns"] for case in cases if "median_ns" in case.figures)
    return Launch(
        path=path,
        date=date,
        identity=identity,
        fingerprint=f"{date} {hash(times)}" if identity and times else "",
        complete=field(ours, "complete", bool),
        label=field(ours, "label", str, ""),
        host=field(document.get("context"), "host_name", str, ""),
        environment=field(ours, "environment", dict, {}),
        warnings={
            field(warning, "code", str): LaunchWarning(
                field(warning, "message", str), frozenset(field(warning, "cases", list, []))
            )
            for warning in field(ours, "warnings", list, [])
        },
        cases=cases,
        findings=_findings(ours),
    )

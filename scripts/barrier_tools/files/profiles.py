"""Reads the profiles of `barrier-run --profile`. docs/reference.md describes them."""

from dataclasses import dataclass
from typing import Any

from barrier_tools.cli import counted, number
from barrier_tools.files.records import field
from barrier_tools.files.results import figure_in, require_format

MOST_RANKS = 1 << 20
PARTS = {
    "imbalance_ns": "imbalance: waiting for a late rank",
    "barrier_ns": "the barrier's own time",
    "unsplit_ns": "not split",
}


@dataclass(frozen=True)
class Site:
    """One place in a program that calls MPI_Barrier."""

    where: str
    calls: int
    ranks: int
    # The time of each of PARTS, as a mean over the site's ranks.
    times: dict[str, float]
    last_arrivals: dict[int, float]
    lateness_ns: dict[int, float]
    # Percentiles of the barrier's own time in one call. Earlier versions did not record them.
    p50_ns: float | None
    p99_ns: float | None


@dataclass(frozen=True)
class Profile:
    """The JSON that `barrier-run --profile` writes."""

    name: str
    algorithm: str
    ranks: int
    wall_ns: float
    sites: list[Site]
    complete: bool
    # The sentences that barrier-run printed when it wrote the profile.
    findings: list[str]

    @property
    def title(self) -> str:
        remarks = "; ".join(filter(None, [self.algorithm, "" if self.complete else "incomplete"]))
        return f"{self.name} ({remarks})" if remarks else self.name

    def share(self, *parts: str) -> float:
        """Returns the share of the run that the given PARTS took, over all ranks."""
        total_ns = sum(site.times[part] * site.ranks for site in self.sites for part in parts)
        return total_ns / self.ranks / max(self.wall_ns, 1)

    def answer(self) -> str:
        """The sentence on how much of the run went on barriers, and on what."""
        run = f"{number(self.wall_ns / 1e6)} ms on {counted(self.ranks, 'rank')}"
        run = run if self.complete else f"first {run}, after which the job was cut short"
        if not self.sites:
            return f"The program called no barrier in its {run}."
        whole, imbalance, own = (
            number(100 * self.share(*parts)) for parts in (PARTS, ["imbalance_ns"], ["barrier_ns"])
        )
        article = "" if self.complete else "the "
        return (
            f"Barriers took {whole}% of {article}{run}. Imbalance is "
            f"{imbalance}% of the run, and the barriers' own time {own}%."
        )


def _by_rank(record: Any, key: str, ranks: int) -> dict[int, float]:
    """Reads a field that maps ranks to figures."""
    values = {
        int(rank): figure_in(value, key) for rank, value in field(record, key, dict, {}).items()
    }
    if any(not 0 <= rank < ranks for rank in values):
        raise ValueError(f"the field '{key}' names a rank outside 0 to {ranks - 1}")
    return values


def _read_site(record: Any, ranks: int) -> Site:
    where = field(record, "where", str)
    times = {"unsplit_ns": 0} | record
    return Site(
        where,
        int(figure_in(record.get("calls"), "calls")),
        field(record, "ranks", int, ranks),
        {part: figure_in(times.get(part), part) for part in PARTS},
        _by_rank(record, "last_arrivals", ranks),
        _by_rank(record, "lateness_ns", ranks),
        *(
            None if record.get(key) is None else figure_in(record[key], key)
            for key in ("p50_ns", "p99_ns")
        ),
    )


def profile_from(name: str, record: Any) -> Profile:
    require_format(record)
    ranks = field(record, "ranks", int)
    if not 1 <= ranks <= MOST_RANKS:
        raise ValueError(f"it has {ranks} ranks, and not 1 to {MOST_RANKS}")
    return Profile(
        name,
        field(record, "algorithm", str, ""),
        ranks,
        figure_in(record.get("wall_ns"), "wall_ns"),
        [_read_site(each, ranks) for each in field(record, "sites", list)],
        field(record, "complete", bool, True),
        [
            str(line)
            for line in (*field(record, "findings", list, []), record.get("advice"))
            if line
        ],
    )

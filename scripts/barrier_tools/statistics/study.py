"""A comparison of sets of launches, called sides: each later side against the first, case by
case."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from barrier_tools.cli import UserError
from barrier_tools.files.identity import Difference, in_a_sentence
from barrier_tools.files.results import Case, Launch, Measure
from barrier_tools.statistics.matching import Match, Timing, match
from barrier_tools.statistics.pooling import differences_between, group_by_identity
from barrier_tools.statistics.summary import ResultSet, Summary

MISSING = "missing on one side"


def side_of(path: Path, launches: list[Launch], label: str = "") -> ResultSet:
    """Makes one side of the launches read from `path`, which must all have run the same."""
    if not launches:
        raise UserError(f"'{path}' is not a result file of a timed run, and holds none")
    groups = group_by_identity(launches)
    labels = sorted({launch.label for launch in launches if not launch.crash})
    if len(groups) > 1 or len(labels) > 1:
        if len(groups) > 1:
            found = differences_between(groups[0], groups[1])
        else:
            found = [Difference("label", labels[0], labels[1])]
        raise UserError(
            f"'{path}' mixes launches that did not run the same ({in_a_sentence(found)}); give "
            "each kind a folder of its own"
        )
    first = groups[0][0]
    return ResultSet(label or first.set_name or first.label or str(path), groups[0])


def timings(summary: Summary | None) -> list[Timing]:
    """A case's figure in each launch, with the launch's core-to-core latency and its turn."""
    if summary is None:
        return []
    turns = {launch.path: launch.turn for launch in summary.launches}
    return [
        Timing(case.figures[case.measure.key], case.figures.get("handover_ns", 0), turns[path])
        for path, case in summary.timed.items()
    ]


@dataclass(frozen=True)
class Judgement:
    """How one case of a later side compares with the same case of the first side."""

    side: ResultSet
    old: Summary | None
    new: Summary | None
    match: Match | None

    @property
    def case(self) -> Case:
        return next(each.case for each in (self.new, self.old) if each)

    @property
    def medians(self) -> list[float | None]:
        return [each.median() if each else None for each in (self.old, self.new)]

    @property
    def new_fault(self) -> Case | None:
        """Returns the new case if it is wrong, hung or failed in more of its launches than the old
        one, or is skipped though the old one ran."""
        if not self.new:
            return None
        faults = {case.status: case for case in self.new.cases if case.faulty}
        for status in sorted(faults, key=lambda each: each != "wrong"):
            if not self.old or self.new.share_that_was(status) > self.old.share_that_was(status):
                return faults[status]
        return self.new.skipped if self.old and self.old.timed and not self.old.skipped else None

    @property
    def obstacle(self) -> str:
        """Why the case could not be judged, or "" if it could. A case that was faulty and now has a
        time needs no old time."""
        if self.match and not self.new_fault:
            return self.match.obstacle
        is_mended = self.old and self.old.fault and self.new and self.new.timed
        return "" if self.new_fault or is_mended else MISSING

    @property
    def verdict(self) -> str:
        if self.new_fault:
            return self.new_fault.status
        return self.match.change.verdict if self.match else "cannot tell"


class Study:
    """Compares each later set with the first, case by case."""

    def __init__(self, sides: list[ResultSet]) -> None:
        self.sides = sides
        self.first, *self.later = sides
        self.judgements: list[Judgement] = []
        for name in dict.fromkeys(name for side in self.later + sides for name in side.by_name):
            for side in self.later:
                old, new = self.first.by_name.get(name), side.by_name.get(name)
                before, after = timings(old), timings(new)
                # What both sides skipped is nothing to judge.
                if before or after or (new and new.fault):
                    found = match(before, after) if before and after else None
                    if found and new and new.case.measure.higher_is_better:
                        found = replace(found, change=replace(found.change, higher_is_better=True))
                    self.judgements.append(Judgement(side, old, new, found))

    @property
    def is_of_program(self) -> bool:
        return self.first.launches[0].of_program

    @property
    def unit(self) -> str:
        return next((each.case.measure for each in self.first.by_name.values()), Measure()).unit

    def judgements_of(self, side: ResultSet) -> list[Judgement]:
        return [each for each in self.judgements if each.side is side]

    def obstacles(self) -> Counter[str]:
        """How many cases could not be judged, for each reason."""
        return Counter(each.obstacle for each in self.judgements if each.obstacle)

    def slower_than(self, percent: float) -> list[Judgement]:
        """The cases that are surely more than `percent` slower, allowing for how many were
        compared."""
        changes = [(each, each.match.change) for each in self.judgements if each.match]
        return [each for each, change in changes if change.exceeds(percent, len(changes))]

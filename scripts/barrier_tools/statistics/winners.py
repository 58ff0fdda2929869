"""Which barrier won. Cases of one round share the machine's drift, so only their ratios count.

docs/method.md gives the rule. On one launch it is that of bench/benchmark/analysis/winners.cpp.
"""

import statistics
from collections import defaultdict
from typing import NamedTuple

from barrier_tools.files.results import Case
from barrier_tools.statistics.estimates import FEWEST_FOR_INTERVAL, estimate_median, paired_ratios
from barrier_tools.statistics.summary import Summary

# One barrier, measured twice in a launch, can differ from itself by about this much.
LEAST_LEAD = 1.02


class Lag:
    """A rival's time over the leader's, in the launches that have both."""

    def __init__(self, rival: Summary, leader: Summary) -> None:
        self._pairs = [
            (case, leader.timed[launch])
            for launch, case in rival.timed.items()
            if launch in leader.timed
        ]
        self._by_launch = [self._median(*pair) for pair in self._pairs]
        self.median = statistics.median(self._by_launch or [1])

    @staticmethod
    def _median(rival: Case, leader: Case) -> float:
        whole = rival.figures["median_ns"] / leader.figures["median_ns"]
        return statistics.median(paired_ratios(rival.rounds_ns, leader.rounds_ns) or [whole])

    @staticmethod
    def _least_in_launch(rival: Case, leader: Case, claims: int) -> float | None:
        """The lower end of the interval for the rival's time over the leader's, in one launch."""
        if ratios := paired_ratios(rival.rounds_ns, leader.rounds_ns):
            low = estimate_median(ratios, claims).low
            return low and low / (rival.pause_margin_factor * leader.pause_margin_factor)
        # The file was stripped of its samples.
        slow, fast = (case.intervals.get("median_ns") for case in (rival, leader))
        return slow[0] / fast[1] if slow and fast and fast[1] else None

    def least(self, claims: int) -> float | None:
        """Returns the low end of the lag's interval, or None if it has none. With too few launches
        for an interval across them, this is the lowest low end of any one launch."""
        if len(self._pairs) >= FEWEST_FOR_INTERVAL:
            return estimate_median(self._by_launch, claims).low
        lows = [self._least_in_launch(*pair, claims) for pair in self._pairs]
        return min(filter(None, lows)) if lows and all(lows) else None


class Winners(NamedTuple):
    """The winning cases: the leader first, then the nearest to it. Cases that run the very same
    barrier stand together."""

    cases: list[Summary]
    # True if some cases are tied only because they have too few rounds for an interval.
    lack_rounds: bool = False


def winners_of(ranked: list[Summary]) -> Winners:
    """Returns the cases that no other is shown to beat. A case that was ever wrong or hung cannot
    win."""
    barriers: dict[str, list[Summary]] = defaultdict(list)
    for summary in ranked:
        if not summary.fault:
            barriers[summary.case.barrier].append(summary)
    # Only the first case of each barrier competes, since the best of several would have an edge.
    rivals = [cases[0] for cases in barriers.values()]
    if not rivals:
        return Winners([])

    leader = rivals[0]
    for rival in rivals[1:]:
        if Lag(rival, leader).median < 1:
            leader = rival
    lags = [(Lag(rival, leader), rival) for rival in rivals if rival is not leader]
    tied, lack_rounds = [leader], False
    for lag, rival in sorted(lags, key=lambda pair: pair[0].median):
        # The more rivals the leader may have beaten by luck, the surer its lead must be.
        least = lag.least(claims=len(tied))
        if least is None or least <= 1 or lag.median <= LEAST_LEAD:
            tied.append(rival)
            lack_rounds |= least is None
    return Winners([each for rival in tied for each in barriers[rival.case.barrier]], lack_rounds)

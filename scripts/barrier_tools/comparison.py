"""The statistics of barrier-compare: Welch's t on the logarithms of the launches' medians.

A rank test would need no model, but could never reach the gate's level with under eight launches
a side.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtrit

from barrier_tools.results import Interval

SAME_WITHIN = 1.05


@dataclass(frozen=True)
class Change:
    """New time over old time, as geometric means."""

    ratio: float
    standard_error: float | None = None
    degrees_of_freedom: float = 1

    def _reach(self, tail: float) -> float | None:
        if self.standard_error is None:
            return None
        reach = float(stdtrit(self.degrees_of_freedom, 1 - tail)) * self.standard_error
        return math.exp(min(reach, 100))

    @property
    def interval(self) -> Interval | None:
        reach = self._reach(0.025)
        return None if reach is None else (self.ratio / reach, self.ratio * reach)

    @property
    def verdict(self) -> str:
        low, high = self.interval or (0, math.inf)
        if low > 1:
            return "slower"
        if high < 1:
            return "faster"
        return "same" if low > 1 / SAME_WITHIN and high < SAME_WITHIN else "cannot tell"

    def exceeds(self, percent: float, cases: int) -> bool:
        """Whether the slowdown is shown to be above `percent`. All `cases` share a risk of 5%."""
        reach = self._reach(0.05 / cases)
        return reach is not None and self.ratio / reach > 1 + percent / 100


def change_between(old: Sequence[float], new: Sequence[float]) -> Change:
    sides = [[math.log(value) for value in side] for side in (old, new)]
    ratio = math.exp(statistics.fmean(sides[1]) - statistics.fmean(sides[0]))
    if min(map(len, sides)) < 2:
        return Change(ratio)
    variances = [statistics.variance(side) / len(side) for side in sides]
    total = sum(variances)
    if total == 0:
        return Change(ratio, 0)
    shares = sum((part / total) ** 2 / (len(side) - 1) for part, side in zip(variances, sides))
    return Change(ratio, math.sqrt(total), 1 / shares)

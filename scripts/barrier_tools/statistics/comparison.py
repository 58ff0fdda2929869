"""The statistics of barrier-compare: Student's t on the logarithms of the launches' medians.

A rank test would need no model, but could never reach the gate's level with under eight launches
a side.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from scipy.special import fdtri, stdtrit

from barrier_tools.files.results import Interval

SAME_WITHIN = 1.05

# The old values and the new values of launches that had a similar core-to-core latency.
Stratum = tuple[Sequence[float], Sequence[float]]


@dataclass(frozen=True)
class Change:
    """The change from an old geometric mean to a new one."""

    old: float
    new: float
    standard_error: float | None = None
    degrees_of_freedom: float = 1
    # The machine itself changed by this factor, which may explain as much of the change.
    drift: float = 1
    higher_is_better: bool = False

    @property
    def ratio(self) -> float:
        return self.new / self.old

    def _bounds(self, tail: float) -> Interval | None:
        if self.standard_error is None:
            return None
        reach = float(stdtrit(self.degrees_of_freedom, 1 - tail)) * self.standard_error
        factor = math.exp(min(reach, 100))
        return self.ratio / factor / max(self.drift, 1), self.ratio * factor / min(self.drift, 1)

    @property
    def interval(self) -> Interval | None:
        return self._bounds(0.025)

    def slowdown(self, tail: float = 0.025) -> Interval | None:
        """Returns the interval of the ratio, turned so that above 1 means slower."""
        bounds = self._bounds(tail)
        return (1 / bounds[1], 1 / bounds[0]) if bounds and self.higher_is_better else bounds

    @property
    def verdict(self) -> str:
        low, high = self.slowdown() or (0, math.inf)
        if low > 1:
            return "slower"
        if high < 1:
            return "faster"
        return "same" if low > 1 / SAME_WITHIN and high < SAME_WITHIN else "cannot tell"

    def exceeds(self, percent: float, cases: int) -> bool:
        """Whether the slowdown is shown to be above `percent`. All `cases` share a risk of 5%."""
        bounds = self.slowdown(0.05 / cases)
        return bounds is not None and bounds[0] > 1 + percent / 100

    def launches_to_tell(self, launches: int, most: int) -> int | None:
        """Returns how many launches would give a verdict if the change and its scatter stayed as
        they are, or None if even `most` would not."""
        for count in range(launches + 1, most + 1) if self.standard_error else ():
            error = (self.standard_error or 0) * math.sqrt(launches / count)
            freedom = self.degrees_of_freedom * (count - 1) / (launches - 1)
            later = replace(self, standard_error=error, degrees_of_freedom=freedom)
            if later.verdict != "cannot tell":
                return count
        return None


def _squares(logs: Sequence[float]) -> float:
    """Returns the sum of the squared deviations from the mean."""
    mean = statistics.fmean(logs)
    return sum((each - mean) ** 2 for each in logs)


def change_within(strata: Sequence[Stratum]) -> Change:
    """Welch's test, in which launches are compared only within their stratum."""
    weights = [len(old) * len(new) / (len(old) + len(new)) for old, new in strata]
    weights = [weight / sum(weights) for weight in weights]
    means, variances, freedoms = [], [], []
    for side in zip(*strata):
        logs = [[math.log(value) for value in values] for values in side]
        freedoms.append(sum(len(each) - 1 for each in logs))
        means.append(math.exp(sum(w * statistics.fmean(each) for w, each in zip(weights, logs))))
        spread = sum(map(_squares, logs)) / max(freedoms[-1], 1)
        variances.append(spread * sum(w**2 / len(each) for w, each in zip(weights, logs)))
    total = sum(variances)
    if min(freedoms) == 0 or total == 0:
        return Change(means[0], means[1], 0 if min(freedoms) else None)
    shares = sum((part / total) ** 2 / freedom for part, freedom in zip(variances, freedoms))
    return Change(means[0], means[1], math.sqrt(total), 1 / shares)


def change_between(old: Sequence[float], new: Sequence[float]) -> Change:
    return change_within([(old, new)])


def change_in_pairs(strata: Sequence[Sequence[tuple[float, float]]]) -> Change:
    """The paired test. If the change clearly differs between the strata, that is not noise."""
    old, new = (statistics.geometric_mean(side) for side in zip(*chain(*strata)))
    logs = [[math.log(after / before) for before, after in pairs] for pairs in strata]
    count = sum(map(len, logs))
    squares, freedom = _squares(list(chain(*logs))), count - 1
    # One pair alone in a stratum may just as well be an outlier.
    if len(logs) > 1 and min(map(len, logs)) > 1:
        within, freedom_within = sum(map(_squares, logs)), count - len(logs)
        by_chance = float(fdtri(len(logs) - 1, freedom_within, 0.95)) * within / freedom_within
        if (squares - within) / (len(logs) - 1) > by_chance:
            squares, freedom = within, freedom_within
    return Change(old, new, math.sqrt(squares / freedom / count), freedom)

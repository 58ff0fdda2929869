"""Medians and their intervals. Times are skewed, so no distribution is assumed."""


import statistics
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from barrier_tools.cli import number
from barrier_tools.files.results import Interval

# An interval misses the median one time in so many.
ONE_IN = 20
FEWEST_FOR_INTERVAL = 6


class Estimate(NamedTuple):
    median: float
    interval: Interval | None

    @property
    def low(self) -> float | None:
        return self.interval[0] if self.interval else None

    def text(self, unit: str) -> str:
        ends = " to ".join(map(number, self.interval or ()))
        return number(self.median) + unit + (f" ({ends})" if ends else "")


@cache
def _rank_of_bound(count: int, claims: int) -> int:
    """Returns the rank, from either end of `count` sorted values, of the interval's bounds. It
    follows from the binomial distribution of the number of values below the median."""
    rank, ways, tail = 0, 1, 1
    while tail * claims * 2 * ONE_IN <= 2**count:
        ways = ways * (count - rank) // (rank + 1)
        rank, tail = rank + 1, tail + ways
    return max(rank, 1)


def estimate_median(values: Sequence[float], claims: int = 1) -> Estimate:
    """Returns the median and its 95% interval. If the interval is to support several `claims`, they
    share its 5% risk, as far as the range of `values` allows."""
    ordered = sorted(values)
    rank = _rank_of_bound(len(ordered), claims)
    interval = (ordered[rank - 1], ordered[-rank]) if len(ordered) >= FEWEST_FOR_INTERVAL else None
    return Estimate(statistics.median(ordered), interval)


def paired_ratios(over: Sequence[float], under: Sequence[float]) -> list[float]:
    return [one / other for one, other in zip(over, under) if other > 0]

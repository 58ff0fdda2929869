"""Meets a sweep's --budget by doing less. Launches go first, down to the six that give intervals;
then rounds, down to six; then rank counts; then the other rounds; and only then more launches."""

import re
import time
from collections.abc import Callable, Iterator, Sequence

from barrier_tools.cli import UserError
from barrier_tools.statistics.estimates import FEWEST_FOR_INTERVAL
from barrier_tools.sweep.run_plan import RunPlan, Size

_SECONDS_IN = {"s": 1, "min": 60, "h": 3600}
_LONGEST_S = 30 * 24 * 3600


def read_budget(text: str) -> float:
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(s|min|h)\s*", text.lower())
    seconds = float(found[1]) * _SECONDS_IN[found[2]] if found else 0
    if not 0 < seconds <= _LONGEST_S:
        raise UserError(f"--budget takes up to 30 days, such as 90s, 20min or 1.5h; not '{text}'")
    return seconds


class Budget:
    """Settles before each turn how much its launches measure, from how long earlier turns took."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.seconds = seconds
        self._clock = clock
        # The rest is for ending a launch that has overrun, and for summing up.
        self._deadline = clock() + 0.98 * seconds - min(3, 0.15 * seconds)
        self._plans: Sequence[RunPlan] = ()
        self._most_rank_counts = 0
        self._expected_s = 0.0
        self._taken_s = 0.0
        self._longest_turn_s = 0.0

    @property
    def seconds_left(self) -> float:
        return self._deadline - self._clock()

    def follow(self, plans: Sequence[RunPlan]) -> None:
        """Takes each set's plan. Without plans, as for a program, only launches are left out."""
        self._plans = plans
        self._most_rank_counts = max(plan.whole.rank_counts for plan in plans)

    def turn_seconds(self, size: Size) -> float:
        """Returns how long a turn of this size takes by the plans alone."""
        return sum(plan.seconds(size) for plan in self._plans)

    def _sizes(self) -> Iterator[Size]:
        """Yields the sizes that a launch may be cut down to, from the largest."""
        rounds = max(plan.rounds for plan in self._plans)
        enough = min(rounds, FEWEST_FOR_INTERVAL)
        yield from (Size(each, self._most_rank_counts) for each in range(rounds, enough, -1))
        yield from (Size(enough, each) for each in range(self._most_rank_counts, 0, -1))
        yield from (Size(each, 1) for each in range(enough - 1, 0, -1))

    def _fits(self, size: Size, turns: int) -> bool:
        slowdown = self._taken_s / self._expected_s if self._expected_s else 1
        # A quarter of a turn is to spare, since no two take the same time.
        return (turns + 0.25) * slowdown * self.turn_seconds(size) <= self.seconds_left

    def size_of_next_turn(self, finished: int, wanted: int) -> Size | None:
        """Returns how much the next turn may measure, or None if the sweep must end. `finished` and
        `wanted` count turns."""
        if not self._plans:
            return Size(0, 0) if 1.25 * self._longest_turn_s < self.seconds_left else None
        needed = min(wanted, FEWEST_FOR_INTERVAL) - finished
        sizes = list(self._sizes())
        if needed <= 0:
            return sizes[0] if self._fits(sizes[0], 1) else None
        size = next((each for each in sizes if self._fits(each, needed)), sizes[-1])
        # A rank count that one launch lacks would have too few for an interval anyway.
        self._most_rank_counts = size.rank_counts
        return size if self._fits(size, 1) else None

    def note_turn(self, size: Size, seconds: float) -> None:
        self._expected_s += self.turn_seconds(size)
        self._taken_s += seconds
        self._longest_turn_s = max(self._longest_turn_s, seconds)

    def require_room_for_a_turn(self) -> None:
        if self._plans and not self._fits(Size(1, 1), 1):
            raise UserError(
                f"a --budget of {self.seconds:g} s is too short for one launch, which takes about "
                f"{self.turn_seconds(Size(1, 1)):.1f} s with a single round; raise it, or choose "
                "fewer cases"
            )

    def rehearse(self, wanted: int) -> list[Size]:
        """Returns the turns that the budget would allow, if each took what the plans say."""
        clock, start = self._clock, self._clock()
        turns: list[Size] = []
        self._clock = lambda: start + self._taken_s
        while len(turns) < wanted and (size := self.size_of_next_turn(len(turns), wanted)):
            turns.append(size)
            self.note_turn(size, self.turn_seconds(size))
        self._clock = clock
        return turns

"""What one launch would measure, and for how long, as `barrier-bench --dry-run --json` tells."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from barrier_tools.files.identity import Identity

DRY_RUN = ["--dry-run", "--json"]


class Part(NamedTuple):
    """The cases of one rank count and placement."""

    ranks: int
    cases: int
    before_rounds_s: float
    round_s: float


class Size(NamedTuple):
    """The most that a launch may measure."""

    rounds: int
    rank_counts: int


def without_options(words: list[str], *names: str) -> list[str]:
    """Returns `words` without the options `names` and their values, which are attached or the next
    word."""
    return [
        word
        for before, word in zip(["", *words], words)
        if before not in names and word.partition("=")[0] not in names
    ]


@dataclass(frozen=True)
class RunPlan:
    """What the benchmark's --dry-run says that a launch would do, and for how long."""

    rounds: int
    start_s: float
    parts: list[Part]
    # With several teams, a rank count that suits one count of teams is too large for another.
    can_drop_ranks: bool = True
    identity: Identity | None = None

    @staticmethod
    def in_output(output: str) -> "RunPlan | None":
        """Finds the plan in a launch's output. A launcher may add lines of its own, and labels to
        ours."""
        _, key, rest = output.partition('{"barrier_plan":')
        if not key:
            return None
        plan, _ = json.JSONDecoder().raw_decode(rest)
        parts = [Part(**each) for each in plan["parts"]]
        identity = Identity.read(plan.get("identity"))
        return RunPlan(plan["rounds"], plan["start_s"], parts, identity=identity)

    @property
    def cases(self) -> int:
        return sum(part.cases for part in self.parts)

    @property
    def whole(self) -> Size:
        """The size of a launch from which nothing is cut."""
        return Size(self.rounds, len({part.ranks for part in self.parts}))

    def rank_counts(self, size: Size | None = None) -> list[int]:
        """Returns the rank counts that `size` keeps: the largest, and others at even steps down to
        the least."""
        counts = sorted({part.ranks for part in self.parts}, reverse=True)
        if size and self.can_drop_ranks and size.rank_counts < len(counts):
            step = (len(counts) - 1) / max(size.rank_counts - 1, 1)
            counts = [counts[round(place * step)] for place in range(size.rank_counts)]
        return sorted(counts)

    def seconds(self, size: Size) -> float:
        """How long a launch of this size would take."""
        rounds, counts = min(size.rounds, self.rounds), self.rank_counts(size)
        return self.start_s + sum(
            part.before_rounds_s + rounds * part.round_s
            for part in self.parts
            if part.ranks in counts
        )

    def options(self, asked: list[str], size: Size) -> list[str]:
        """Returns the options that were `asked` for, cut down to `size`."""
        if size.rounds < self.rounds:
            asked = [*without_options(asked, "--rounds"), "--rounds", str(size.rounds)]
        if (counts := self.rank_counts(size)) != self.rank_counts():
            asked = [*without_options(asked, "--ranks"), "--ranks", ",".join(map(str, counts))]
        return asked

"""What a sweep's budget has left out. The folder keeps what was asked for, and the rest follows
from its launches, so it stays true when the sweep is resumed."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from barrier_tools.cli import listed
from barrier_tools.results import field, read_json, reading

_FILE = "sweep.asked"


class Asked(NamedTuple):
    launches: int
    # A program has neither of these.
    rounds: int = 0
    rank_counts: Sequence[int] = ()
    # What the quickstart had no time for, besides.
    extras: Sequence[str] = ()

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self._asdict()))

    @staticmethod
    def of(folder: Path) -> "Asked | None":
        """Nothing unless the folder's sweep had a budget."""
        if not (folder / _FILE).is_file():
            return None
        with reading(folder / _FILE):
            record = read_json(folder / _FILE)
            counts = [int(each) for each in field(record, "rank_counts", list)]
            extras = [str(each) for each in field(record, "extras", list)]
            return Asked(
                field(record, "launches", int), field(record, "rounds", int), counts, extras
            )

    def left_out(self, rounds: Sequence[int], rank_counts: Sequence[Collection[int]]) -> str:
        """Takes what each launch has. Empty if that is all."""
        parts = []
        if len(rounds) < self.launches:
            parts.append(f"{self.launches - len(rounds)} of {self.launches} launches")
        if rounds and min(rounds) < self.rounds:
            fewest, most = self.rounds - max(rounds), self.rounds - min(rounds)
            span = str(most) if fewest == most else f"{fewest} to {most}"
            parts.append(f"{span} of each launch's {self.rounds} rounds")
        lacking = {
            count: sum(count not in each for each in rank_counts) for count in self.rank_counts
        }
        if in_all := [str(count) for count, times in lacking.items() if times == len(rounds)]:
            parts.append(f"the cases at {listed(in_all, 12)} ranks")
        if in_some := [str(count) for count, times in lacking.items() if 0 < times < len(rounds)]:
            parts.append(f"in some launches, the cases at {listed(in_some, 12)} ranks")
        parts += self.extras
        return f"Left out to meet the budget: {'; '.join(parts)}." if parts else ""

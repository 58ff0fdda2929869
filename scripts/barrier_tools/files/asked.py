"""What a sweep set out to do for one set, which the gate holds the folder to. What its budget has
left out follows from this and the launches, so it stays true when the sweep is resumed."""

import dataclasses
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from barrier_tools.cli import listed
from barrier_tools.files.identity import Identity
from barrier_tools.files.records import field, read_json, reading

_FILE = "sweep.asked"


@dataclass(frozen=True)
class Asked:
    launches: int
    # The set's, and all of the sweep's in their first order.
    name: str = ""
    sets: Sequence[str] = ()
    # These two are known from the first finished launch on.
    cases: Sequence[str] = ()
    identity: Identity | None = None
    # By the name that the options gave a plug-in or a tuning file, its copy within the folder.
    kept_files: Mapping[str, str] = dataclasses.field(default_factory=dict)

    # The rest is of a sweep that has had a budget.
    budget_s: float = 0
    left_out_launches: Sequence[int] = ()
    # A program has neither of these.
    rounds: int = 0
    rank_counts: Sequence[int] = ()
    # What the quickstart had no time for, besides.
    extras: Sequence[str] = ()

    def save(self, folder: Path) -> None:
        record = vars(self) | {"identity": self.identity and self.identity.record}
        draft = folder / f".{_FILE}.draft"
        draft.write_text(json.dumps(record, indent=1) + "\n")
        draft.rename(folder / _FILE)

    @staticmethod
    def forget(folder: Path) -> None:
        (folder / _FILE).unlink(missing_ok=True)

    @staticmethod
    def of(folder: Path) -> "Asked | None":
        """Nothing unless the folder is a sweep's, of 0.3.0 or later."""
        if not (folder / _FILE).is_file():
            return None
        with reading(folder / _FILE):
            record = read_json(folder / _FILE)
            return Asked(
                launches=field(record, "launches", int),
                name=field(record, "name", str),
                sets=list(map(str, field(record, "sets", list))),
                cases=list(map(str, field(record, "cases", list))),
                identity=Identity.read(record["identity"]),
                kept_files={key: str(at) for key, at in field(record, "kept_files", dict).items()},
                budget_s=float(record["budget_s"]),
                left_out_launches=list(map(int, field(record, "left_out_launches", list))),
                rounds=field(record, "rounds", int),
                rank_counts=list(map(int, field(record, "rank_counts", list))),
                extras=list(map(str, field(record, "extras", list))),
            )

    def left_out(self, rounds: Sequence[int], rank_counts: Sequence[Collection[int]]) -> str:
        """Takes what each launch has. Empty if that is all."""
        parts = []
        if self.left_out_launches:
            parts.append(f"{len(self.left_out_launches)} of {self.launches} launches")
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

"""What a sweep set out to do for one set. The gate checks the set's folder against this record.
What a budget has left out is worked out from the record and the launches, so it stays true when the
sweep is resumed."""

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
    """What a sweep was asked to run, by which a reader of its folder can tell what is missing."""

    launches: int
    # The name of this set, and the names of all the sweep's sets in their first order.
    name: str = ""
    sets: Sequence[str] = ()
    # The cases and the identity are known once the first launch has finished.
    cases: Sequence[str] = ()
    identity: Identity | None = None
    # Maps the name that the options gave a plug-in or a tuning file to its copy within the folder.
    kept_files: Mapping[str, str] = dataclasses.field(default_factory=dict)

    # The remaining fields are set only if the sweep has had a budget.
    budget_s: float = 0
    left_out_launches: Sequence[int] = ()
    # A sweep of a user's program has no rounds and no rank counts.
    rounds: int = 0
    rank_counts: Sequence[int] = ()
    # The further commands that scripts/quickstart had no time for.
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
        """Reads the folder's record. Only the folder of a sweep of 0.3.0 or later has one."""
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
                kept_files={
                    key: str(copy) for key, copy in field(record, "kept_files", dict).items()
                },
                budget_s=float(record["budget_s"]),
                left_out_launches=list(map(int, field(record, "left_out_launches", list))),
                rounds=field(record, "rounds", int),
                rank_counts=list(map(int, field(record, "rank_counts", list))),
                extras=list(map(str, field(record, "extras", list))),
            )

    def left_out(self, rounds: Sequence[int], rank_counts: Sequence[Collection[int]]) -> str:
        """Says what the budget left out, given the rounds and the rank counts that each launch has.
        The sentence is empty if nothing was left out."""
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

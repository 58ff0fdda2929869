"""Reads maps of latencies, and the predictions of `explain --json`. docs/model.md has both."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from barrier_tools.cli import ERROR_PREFIX, UserError
from barrier_tools.results import Series, field, figure_in, reading, require_format


class Level(NamedTuple):
    name: str
    groups: list[list[int]]


@dataclass(frozen=True)
class NodeMap:
    title: str
    remark: str
    # By what was measured. The keys are two CPUs, the higher first.
    tables: dict[str, dict[tuple[int, int], float]]
    # From the innermost.
    levels: list[Level]


class Transfer(NamedTuple):
    sender: int
    receiver: int
    sent_ns: float
    received_ns: float


@dataclass(frozen=True)
class Prediction:
    series: Series
    ranks: int
    placement: str
    ns: float
    bound_ns: float
    levels: list[Level]
    timeline: list[Transfer]
    critical_path: list[Transfer]


def nested_order(members: list[int], levels: list[Level]) -> list[int]:
    """So that the members of each group stand together."""
    order = sorted(members)
    for level in levels:
        first = {member: min(group) for group in level.groups for member in group}
        order.sort(key=lambda member: first.get(member, member))
    return order


def _table(rows: list[Any]) -> dict[tuple[int, int], float]:
    table = {
        (row, column): figure_in(ns, f"row {row + 1}, column {column + 1}")
        for row, cells in enumerate(rows)
        for column, ns in enumerate(cells[:row])
        if ns is not None
    }
    if not table or min(table.values()) == 0:
        raise ValueError("it lacks a time above 0 for its pairs of CPUs")
    return table


def map_from_json(record: Any) -> NodeMap:
    require_format(record)
    levels = field(record, "levels", list)
    remarks = [field(each, "code", str) for each in field(record, "warnings", list)]
    if estimated := sum(each["pairs"] - each["measured"] for each in levels):
        remarks.append(f"{estimated} pairs are estimated at their level's median")
    return NodeMap(
        field(record, "label", str) or field(record["environment"], "cpu", str),
        "; ".join(remarks),
        {
            "hand-over of a cache line": _table(field(record, "handover_ns", list)),
            "zero-byte message": _table(field(record, "message_ns", list)),
        },
        [
            Level(field(each, "name", str), [list(map(int, group)) for group in each["groups"]])
            for each in levels
        ],
    )


def map_from_csv(path: Path, programs: Path) -> NodeMap:
    """barrier-bench knows all the forms of such a file, and gives one of them back."""
    command = [str(programs / "barrier-bench"), "matrix", f"--latencies={path}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise UserError(done.stderr.strip().removeprefix(ERROR_PREFIX))
    with reading(path):
        lines = done.stdout.splitlines()
        rows = [[float(cell) if cell else None for cell in line.split(",")] for line in lines]
        return NodeMap(path.name, "", {"hand-over of a cache line": _table(rows)}, [])


def _transfers(records: Any, ranks: int) -> list[Transfer]:
    transfers = [
        Transfer(
            field(each, "from", int),
            field(each, "to", int),
            *(figure_in(each[key], key) for key in ("sent_ns", "received_ns")),
        )
        for each in records or []
    ]
    if any(not 0 <= rank < ranks for each in transfers for rank in each[:2]):
        raise ValueError(f"a signal names a rank outside 0 to {ranks - 1}")
    return transfers


def predictions_from(record: Any) -> list[Prediction]:
    if "predicted_ns" not in record:
        raise ValueError("it has no predictions; run `explain --json` with --latencies")
    ranks = field(record, "ranks", int)
    levels = []
    for level in field(record, "levels", list):
        groups: dict[int, list[int]] = {}
        for rank in range(ranks):
            groups.setdefault(level["leaders"][rank], []).append(rank)
        levels.append(Level(field(level, "name", str), list(groups.values())))
    return [
        Prediction(
            Series(field(record, "algorithm", str), field(record, "name", str), over, "spin"),
            ranks,
            field(record, "placement", str),
            figure_in(ns, "predicted_ns"),
            figure_in(record["bound_ns"], "bound_ns"),
            levels,
            _transfers(record["timeline"][over], ranks),
            _transfers(record["critical_path"][over], ranks),
        )
        for over, ns in field(record, "predicted_ns", dict).items()
        if ns
    ]

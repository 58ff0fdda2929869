"""Reads maps of latencies. Their figures come from `barrier-bench matrix`, so that plots and
`explain` read a map in the same way."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from barrier_tools.cli import ERROR_PREFIX, UserError
from barrier_tools.files.predictions import Level
from barrier_tools.files.records import field
from barrier_tools.files.results import require_format

# Maps what was measured to a full matrix by CPU, which has NaN where there is no time.
Tables = dict[str, NDArray[numpy.float32]]


@dataclass(frozen=True)
class NodeMap:
    """A node's core-to-core latencies, as `barrier-bench map` or another tool wrote them."""

    path: Path
    title: str
    remark: str
    # The levels are ordered from the innermost.
    levels: list[Level]
    has_messages: bool

    def tables(self, programs: Path) -> Tables:
        command = [str(programs / "barrier-bench"), "matrix", f"--latencies={self.path}"]
        tables = {"core-to-core latency": _matrix(command)}
        if self.has_messages:
            tables["zero-byte message"] = _matrix([*command, "--messages"])
        return tables


def _matrix(command: list[str]) -> NDArray[numpy.float32]:
    """Runs `barrier-bench matrix`, the one reader of maps, and returns the table that it prints."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise UserError(done.stderr.strip().removeprefix(ERROR_PREFIX))
    lines = done.stdout.splitlines()
    cells = numpy.full((len(lines), len(lines)), numpy.nan, numpy.float32)
    for row, line in enumerate(lines):
        times = [float(cell or "nan") for cell in line.split(",", row)[:row]]
        cells[row, :row] = cells[:row, row] = times
    return cells


def map_in_csv(path: Path) -> NodeMap:
    return NodeMap(path, path.name, "", [], has_messages=False)


def map_in_json(path: Path, record: Any) -> NodeMap:
    require_format(record)
    levels = field(record, "levels", list)
    remarks = [field(each, "code", str) for each in field(record, "warnings", list)]
    if estimated := sum(each["pairs"] - each["measured"] for each in levels):
        remarks.append(f"{estimated} pairs are estimated at their level's median")
    return NodeMap(
        path,
        field(record, "label", str) or field(record["environment"], "cpu", str),
        "; ".join(remarks),
        [
            Level(field(each, "name", str), [list(map(int, group)) for group in each["groups"]])
            for each in levels
        ],
        has_messages=True,
    )

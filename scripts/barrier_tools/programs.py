"""One launch of a user's program, as a sweep stores it. It is read as a launch with one case."""

import json
import math
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError
from barrier_tools.launcher import Outcome
from barrier_tools.results import (
    FORMAT,
    Case,
    Launch,
    LaunchWarning,
    Measure,
    Scene,
    Series,
    field,
    figure_in,
    require_format,
)

WALL_TIME = Measure("wall_s", "s")
_DROP_INS_WARNING = "barrier-bench preload: warning: "


@dataclass(frozen=True)
class Program:
    words: list[str]
    ranks: int
    # A regular expression. Without one, the figure is the wall time.
    figure: str
    higher_is_better: bool

    def __post_init__(self) -> None:
        try:
            re.compile(self.figure)
        except re.error as error:
            raise UserError(f"--figure is no regular expression: {error}") from error

    def _figure_in(self, output: str) -> float:
        matches = list(re.finditer(self.figure, output, re.MULTILINE))
        if not matches:
            raise ValueError("it printed nothing that --figure matches")
        text = next((group for group in matches[-1].groups() if group), matches[-1][0])
        # Fortran writes 1.5D+03.
        number = re.sub(r"(?<=[\d.])[dD](?=[-+]?\d)", "e", text)
        try:
            if 0 < float(number) < math.inf:
                return float(number)
        except ValueError:
            pass
        raise ValueError(f"--figure matches '{text:.60}', which is no positive number")

    def store(self, outcome: Outcome, environment: dict[str, Any], path: Path) -> str:
        """Returns why the launch failed, if it did. Its record is then a partial one."""
        reason, figure = outcome.failure, None
        try:
            figure = self._figure_in(outcome.output) if self.figure and not reason else None
        except ValueError as error:
            reason = str(error)
        record = {
            "format": FORMAT,
            "program": self.words,
            "ranks": self.ranks,
            "host": socket.gethostname(),
            "environment": environment,
            "warnings": list(dict.fromkeys(outcome.lines_after(_DROP_INS_WARNING)))[:5],
            "status": "hung" if outcome.status is None else "failed" if reason else "ok",
            "reason": reason,
            "wall_s": outcome.seconds,
            "figure": figure,
            "figure_regex": self.figure,
            "higher_is_better": self.higher_is_better,
        }
        draft = path.with_name(f".{path.name}.draft")
        draft.write_text(json.dumps({"barrier_program": record}, indent=1) + "\n")
        draft.rename(path.with_suffix(".partial.json") if reason else path)
        return reason


def program_launch_from(path: Path, record: Any) -> Launch:
    require_format(record)
    program, *arguments = map(str, field(record, "program", list))
    regex, status = field(record, "figure_regex", str, ""), field(record, "status", str)
    higher = field(record, "higher_is_better", bool, False)
    measure = Measure("figure", "figure", higher) if regex else WALL_TIME
    what = f"the figure '{regex}', {'higher' if higher else 'lower'} is better"
    scene = Scene(field(record, "ranks", int), "", what if regex else "wall time")
    series = Series("", Path(program).name, "", "library")
    figures = {measure.key: figure_in(record[measure.key], measure.key)} if status == "ok" else {}
    name = f"{series.name} at {scene}"
    warnings = " ".join(f"{each}." for each in field(record, "warnings", list, []))
    return Launch(
        path=path,
        complete=status == "ok",
        label="",
        host=field(record, "host", str, ""),
        environment=field(record, "environment", dict, {}) | {"arguments": arguments},
        warnings={"drop-in": LaunchWarning(warnings, frozenset())} if warnings else {},
        cases=[
            Case(name, series, scene, status, field(record, "reason", str, ""), figures, measure)
        ],
        findings=None,
        of_program=True,
    )

"""One launch of a user's program, as a sweep stores it. It is read as a launch with one case."""

import json
import re
import socket
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError
from barrier_tools.figure import figure_in_output
from barrier_tools.identity import Identity
from barrier_tools.launcher import Outcome
from barrier_tools.records import field
from barrier_tools.results import (
    FORMAT,
    Case,
    Launch,
    LaunchWarning,
    Measure,
    Scene,
    Series,
    figure_in,
    require_format,
)
from barrier_tools.variables import withhold_from_words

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

    def store(self, outcome: Outcome, environment: dict[str, Any], path: Path) -> str:
        """Returns why the launch failed, if it did. Its record is then a partial one."""
        reason, figure = outcome.failure, None
        try:
            figure = (
                figure_in_output(self.figure, outcome.output)
                if self.figure and not reason
                else None
            )
        except ValueError as error:
            reason = str(error)
        record = {
            "format": FORMAT,
            "program": withhold_from_words(self.words),
            "ranks": self.ranks,
            "host": socket.gethostname(),
            "date": datetime.now().astimezone().isoformat(timespec="seconds"),
            "environment": environment,
            "identity": outcome.identity,
            "warnings": list(dict.fromkeys(outcome.lines_after(_DROP_INS_WARNING)))[:5],
            "status": "hung" if outcome.status is None else "failed" if reason else "ok",
            "reason": reason,
            "wall_s": outcome.seconds,
            "figure": figure and figure.value,
            "figure_line": figure and figure.line,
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
    date, identity = field(record, "date", str, ""), Identity.read(record.get("identity"))
    return Launch(
        path=path,
        complete=status == "ok",
        date=date,
        identity=identity,
        fingerprint=f"{date} {record.get('wall_s')}" if identity else "",
        figure_line=field(record, "figure_line", str, ""),
        host=field(record, "host", str, ""),
        environment=field(record, "environment", dict, {}) | {"arguments": arguments},
        warnings={"drop-in": LaunchWarning(warnings, frozenset())} if warnings else {},
        cases=[
            Case(name, series, scene, status, field(record, "reason", str, ""), figures, measure)
        ],
        of_program=True,
    )

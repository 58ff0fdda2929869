"""Stores one launch of a user's program. docs/reference.md describes the file."""

import json
import re
import socket
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError
from barrier_tools.files.results import FORMAT
from barrier_tools.sweep.figure import figure_in_output
from barrier_tools.sweep.launcher import Outcome
from barrier_tools.sweep.variables import withhold_from_words

_DROP_IN_WARNING = "barrier-bench preload: warning: "


@dataclass(frozen=True)
class Program:
    """A user's program that a sweep times in place of the benchmark."""

    words: list[str]
    ranks: int
    # The regular expression of --figure. Without one, the figure is the wall time.
    figure: str
    higher_is_better: bool

    def __post_init__(self) -> None:
        try:
            re.compile(self.figure)
        except re.error as error:
            raise UserError(f"--figure is no regular expression: {error}") from error

    def store(self, outcome: Outcome, environment: dict[str, Any], path: Path) -> str:
        """Writes the launch's record, and returns why the launch failed, if it did. The record of a
        failed launch is a .partial.json."""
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
            "warnings": list(dict.fromkeys(outcome.lines_after(_DROP_IN_WARNING)))[:5],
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

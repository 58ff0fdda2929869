"""Reads what a sweep's folder holds besides results. Nothing here writes, or runs anything."""

import os
import re
from pathlib import Path

from barrier_tools.cli import UserError
from barrier_tools.files.asked import Asked
from barrier_tools.files.results import Launch

MOST_LAUNCHES = 999

# None of these files ends in .json, which the other tools would take for a result.
SETTINGS_FILE = "sweep.settings"
SETS_FILE = "sweep.sets"
TURNS_FILE = "sweep.turns"
# FAILED begins the last line of the log of a launch that failed without being interrupted.
FAILED = "barrier-sweep: this launch failed: "


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", "surrogateescape") if path.is_file() else ""
    return [line for line in text.splitlines() if line.strip()]


def require_set_name(name: str) -> None:
    if "/" in name or name.startswith((".", "sweep.")) or not name.isprintable():
        raise UserError(
            f"'{name}' cannot name a set: it must be the plain name of a folder, and no path"
        )


def launch_number(path: Path) -> int:
    """Returns the number of the launch that a file belongs to, or 0 if it belongs to none."""
    found = re.match(r"launch-(\d{3})(\.|$)", path.name)
    return int(found[1]) if found else 0


def set_names(path: Path) -> list[str]:
    """Returns the names of a sweep's sets, in the order in which they were first named. Each set's
    folder has the list too, so that no one lost or edited file can drop a set, or make the old one
    the new."""
    if not path.is_dir() or any(path.glob("launch-*.json")):
        return []
    records = filter(None, (Asked.of(each.parent) for each in sorted(path.glob("*/sweep.asked"))))
    lists = [each.sets for each in records]
    names = list(dict.fromkeys([*max(lists, key=len, default=[]), *_lines(path / SETS_FILE)]))
    for name in names:
        require_set_name(name)
    return names


def set_folders(path: Path) -> list[Path]:
    return [path / name for name in set_names(path)]


def read_turns(folder: Path) -> dict[str, str]:
    """Maps each launch's name to the turn in which it was last tried."""
    return {words[0]: words[-1] for words in map(str.split, _lines(folder / TURNS_FILE))}


def failure_in(log: Path) -> str:
    """Returns why the launch of this log failed. The text is empty if the launch succeeded, was
    disturbed, or had other settings."""
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 8192, 0))
        last_line = file.read().decode(errors="replace").strip().rpartition("\n")[2]
    return last_line.removeprefix(FAILED) if last_line.startswith(FAILED) else ""


def crashes_in(folder: Path, launches: list[Launch]) -> list[Launch]:
    """Returns the failed tries that left only their output. Tries that found a fault are already
    among `launches`."""
    explained = {each.path.name for each in launches if any(case.faulty for case in each.cases)}
    return [
        Launch(log, complete=False, only_faults=True, crash=cause)
        for log in sorted(folder.glob("launch-*.log"))
        if f"{log.stem}.partial.json" not in explained and (cause := failure_in(log))
    ]

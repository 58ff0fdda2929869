"""Reads what a sweep's folder holds besides results. Nothing here writes, or runs anything."""

import os
import re
from pathlib import Path

from barrier_tools.cli import UserError
from barrier_tools.files.asked import Asked
from barrier_tools.files.results import Launch

MOST_LAUNCHES = 999

# None is .json, which the other tools would take for a result.
SETTINGS_FILE = "sweep.settings"
SETS_FILE = "sweep.sets"
TURNS_FILE = "sweep.turns"
# Begins the last line of the log of a launch that failed by itself.
FAILED = "barrier-sweep: this launch failed: "


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", "surrogateescape") if path.is_file() else ""
    return [line for line in text.splitlines() if line.strip()]


def require_set_name(name: str) -> None:
    if "/" in name or name.startswith((".", "sweep.")) or not name.isprintable():
        raise UserError(
            f"'{name}' cannot name a set: it must be the plain name of a folder, and no path"
        )


def number_of(path: Path) -> int:
    """Of the launch that a file belongs to, or 0."""
    found = re.match(r"launch-(\d{3})(\.|$)", path.name)
    return int(found[1]) if found else 0


def set_names(path: Path) -> list[str]:
    """Of a sweep with sets, in the order in which they were first named. Each set's folder has the
    list too, so that no one lost or edited file can drop a set, or make the old one the new."""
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
    """By a launch's name, the turn in which it was last tried."""
    return {words[0]: words[-1] for words in map(str.split, _lines(folder / TURNS_FILE))}


def failure_in(log: Path) -> str:
    """Why its launch failed. Empty if it did not, or was disturbed, or had other settings."""
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 8192, 0))
        last_line = file.read().decode(errors="replace").strip().rpartition("\n")[2]
    return last_line.removeprefix(FAILED) if last_line.startswith(FAILED) else ""


def crashes_in(folder: Path, launches: list[Launch]) -> list[Launch]:
    """Failed tries that left only their output. Those that found a fault are among `launches`."""
    explained = {each.path.name for each in launches if any(case.faulty for case in each.cases)}
    return [
        Launch(log, complete=False, only_faults=True, crash=cause)
        for log in sorted(folder.glob("launch-*.log"))
        if f"{log.stem}.partial.json" not in explained and (cause := failure_in(log))
    ]

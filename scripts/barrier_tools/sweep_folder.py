"""A sweep's folder: which launches it has, and that they all had the same settings."""

import fcntl
import json
import socket
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError, note
from barrier_tools.programs import program_launch_from
from barrier_tools.results import Launch, launch_from, read_json, reading
from barrier_tools.sweep_sets import digest_of

MOST_LAUNCHES = 999
# Variables that change what is measured, as opposed to those that a scheduler sets for each job.
# The benchmark is built with the same list.
_TUNING_PREFIXES = tuple(Path(__file__).with_name("mpi_variable_prefixes.txt").read_text().split())


# None is .json, which the other tools would take for a result.
_SETTINGS_FILE = "sweep.settings"
_SETS_FILE = "sweep.sets"
_TURNS_FILE = "sweep.turns"
# Ends the log of a launch that failed by itself, and not because the sweep was stopped.
_FAILED = "barrier-sweep: this launch failed: "


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", "surrogateescape").splitlines() if path.is_file() else []


def set_folders(path: Path) -> list[Path]:
    """Of a sweep with sets, in their order. One that has no launch yet is left out."""
    folders = [path / name for name in _lines(path / _SETS_FILE) if name.strip()]
    return [folder for folder in folders if any(folder.glob("launch-*.json"))]


def require_like_sweep(path: Path, has_sets: bool) -> None:
    if has_sets and any(path.glob("launch-*.json")):
        raise UserError(f"'{path}' holds a sweep without sets; use another folder")
    if not has_sets and set_folders(path):
        raise UserError(f"'{path}' holds a sweep with sets; use another folder")


def note_sets(path: Path, names: list[str]) -> None:
    """Those of earlier commands stay, after these."""
    lines = dict.fromkeys(names + _lines(path / _SETS_FILE))
    (path / _SETS_FILE).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def read_turns(folder: Path) -> dict[str, str]:
    """By a launch's name, the turn in which it was last tried."""
    return {words[0]: words[-1] for words in map(str.split, _lines(folder / _TURNS_FILE)) if words}


def _surroundings(options: list[str], variables: Mapping[str, str]) -> dict[str, Any]:
    words = [part for word in options for part in word.split("=", word.startswith("--"))]
    files = [Path(word) for flag, word in pairwise(words) if flag in ("--plugin", "--tuning")]
    return {
        "host": socket.gethostname(),
        "variables": {
            name: value
            for name, value in variables.items()
            if name.startswith(_TUNING_PREFIXES) and "key" not in name.lower()
        },
        "plug-ins": [digest_of(path) for path in files if path.is_file()],
    }


def _launch_in(path: Path) -> Launch | None:
    try:
        with reading(path):
            match document := read_json(path):
                case {"barrier_program": record}:
                    return program_launch_from(path, record)
            return launch_from(path, document)
    except UserError:
        return None


class SweepFolder:
    def __init__(self, path: Path, settings: dict[str, Any], variables: Mapping[str, str]) -> None:
        self.path = path
        self._settings = settings | _surroundings(settings["options"], variables)
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._file = (self.path / _SETTINGS_FILE).open("a+b")
        except OSError as error:
            raise UserError(f"cannot write to '{path}': {error.strerror}") from error

    def __enter__(self) -> "SweepFolder":
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"waiting for another sweep's launch in '{self.path}' to end")
            fcntl.flock(self._file, fcntl.LOCK_EX)
        except OSError as error:
            note(f"warning: this file system has no locks ({error.strerror}); run one sweep only")
        if self.has_results():
            self._require_same_settings()
        else:
            self._file.truncate(0)
            self._file.write(json.dumps(self._settings, indent=1).encode())
            self._file.flush()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._file.close()

    def _require_same_settings(self) -> None:
        self._file.seek(0)
        try:
            earlier = dict(json.load(self._file))
        except (ValueError, TypeError) as error:
            raise UserError(
                f"'{self.path}' holds launches, but no readable sweep.settings to say how they "
                "were made; use another folder"
            ) from error
        for key, value in self._settings.items():
            if earlier.get(key) != value:
                raise UserError(
                    f"'{self.path}' holds launches with other settings ({key} was "
                    f"{earlier.get(key)!r}, and is now {value!r}); use another folder"
                )

    @property
    def lock(self) -> int:
        return self._file.fileno()

    def result_path(self, index: int) -> Path:
        return self.path / f"launch-{index:03}.json"

    def log_path(self, index: int) -> Path:
        return self.result_path(index).with_suffix(".log")

    def has_results(self) -> bool:
        return any(self.path.glob("launch-???.json"))

    def note_turn(self, index: int, turn: str) -> None:
        with (self.path / _TURNS_FILE).open("a") as file:
            print(self.result_path(index).stem, turn, file=file)

    def finished(self, index: int) -> Launch | None:
        launch = _launch_in(self.result_path(index))
        return launch if launch and launch.complete else None

    def keep_evidence(self, index: int) -> None:
        """Another try would overwrite what a failed launch left: its output, and any fault that it
        found. So these get names of their own."""
        log = self.log_path(index)
        partial = log.with_suffix(".partial.json")
        launch = _launch_in(partial)
        has_fault = launch and launch.faults_alone().cases
        if not has_fault and not (log.is_file() and _FAILED.encode() in log.read_bytes()):
            return
        names = (f"{log.stem}.try-{attempt}" for attempt in count(1))
        name = next(name for name in names if not any(self.path.glob(f"{name}.*")))
        if has_fault:
            partial.rename(self.path / f"{name}.partial.json")
        if log.is_file():
            log.rename(self.path / f"{name}.log")

    def note_failure(self, index: int, explanation: str) -> None:
        with self.log_path(index).open("a", errors="replace") as log:
            print(f"\n{_FAILED}{explanation}", file=log)

    def earlier_failures(self) -> list[Path]:
        return sorted(self.path.glob("launch-*.try-*.log"))

    def launches(self, most: int) -> list[Launch]:
        """The finished among the first `most`, and the faults that any other try found."""
        turns = read_turns(self.path)
        finished = filter(None, map(self.finished, range(1, most + 1)))
        partial = filter(None, map(_launch_in, sorted(self.path.glob("launch-*.partial.json"))))
        faults = [launch.faults_alone() for launch in partial]
        return [replace(launch, turn=turns.get(launch.path.stem, "")) for launch in finished] + [
            launch for launch in faults if launch.cases
        ]

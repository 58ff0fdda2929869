"""A set's folder while a sweep writes to it. It takes in only launches that ran the same."""

import fcntl
import json
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from barrier_tools.cli import UserError, note
from barrier_tools.files.asked import Asked
from barrier_tools.files.identity import Difference, Identity, differences, in_a_sentence
from barrier_tools.files.programs import program_launch_from
from barrier_tools.files.records import reading
from barrier_tools.files.results import Launch, launch_from, read_document
from barrier_tools.files.sweep_files import (
    FAILED,
    SETS_FILE,
    SETTINGS_FILE,
    TURNS_FILE,
    crashes_in,
    failure_in,
    launch_number,
    read_turns,
    set_folders,
    set_names,
)
from barrier_tools.sweep.sets import SweepSet
from barrier_tools.sweep.variables import without_those_of_the_job


def _has_results(path: Path) -> bool:
    return any(path.glob("launch-???.json"))


def require_like_sweep(path: Path, has_sets: bool) -> None:
    """Refuses to mix a sweep that has sets with one that has none, in one folder."""
    if has_sets and any(path.glob("launch-*.json")):
        raise UserError(f"'{path}' holds a sweep without sets; use another folder")
    if not has_sets and any(map(_has_results, set_folders(path))):
        raise UserError(f"'{path}' holds a sweep with sets; use another folder")


def note_sets(path: Path, names: list[str]) -> list[str]:
    """Records the sets' names, and returns those of all the sweep's sets. The sets of earlier
    commands keep their places, unless none of them ever had a result."""
    earlier = set_names(path) if any(map(_has_results, set_folders(path))) else []
    if not earlier:
        for dropped in set(set_folders(path)) - {path / name for name in names}:
            Asked.forget(dropped)
    all_names = list(dict.fromkeys(earlier + names))
    (path / SETS_FILE).write_text("".join(f"{name}\n" for name in all_names), "utf-8")
    return all_names


def _launch_in(path: Path) -> Launch | None:
    """Reads a launch's file, or returns None if it cannot be read."""
    try:
        with reading(path):
            match document := read_document(path):
                case {"barrier_program": record}:
                    return program_launch_from(path, record)
            return launch_from(path, document)
    except UserError:
        return None


def _changes(name: str, old: Any, new: Any) -> list[Difference]:
    """How one of a sweep's stored settings differs from what is asked for now."""
    if isinstance(old, dict) and isinstance(new, dict):
        old, new = without_those_of_the_job(old), without_those_of_the_job(new)
        keys = [key for key in old | new if old.get(key) != new.get(key)]
        return [Difference(key, old.get(key, "unset"), new.get(key, "unset")) for key in keys]
    if isinstance(new, dict) and isinstance(old, list):
        new = list(new.values())  # Before 0.3.0, the plug-ins' digests had no names.
    return [Difference(name, repr(old), repr(new))] if old != new else []


class SweepFolder:
    """The folder of one set. It holds the set's settings and launches, and is locked while in
    use."""

    def __init__(self, path: Path, sweep_set: SweepSet) -> None:
        self.path, self.set = path, sweep_set
        self._settings = sweep_set.settings()
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._file = (self.path / SETTINGS_FILE).open("a+b")
        except OSError as error:
            raise UserError(f"cannot write to '{path}': {error.strerror}") from error
        self.asked = Asked(0)
        self._identities: set[Identity] = set()

    def __enter__(self) -> "SweepFolder":
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"waiting for another sweep's launch in '{self.path}' to end")
            fcntl.flock(self._file, fcntl.LOCK_EX)
        except OSError as error:
            note(f"warning: this file system has no locks ({error.strerror}); run one sweep only")
        if self.has_results():
            self._require_same_as_before()
        else:
            self._begin()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._file.close()

    def _earlier_settings(self) -> dict[str, Any] | None:
        self._file.seek(0)
        try:
            return dict(json.load(self._file))
        except (ValueError, TypeError):
            return None

    def _changes_since(self, earlier: dict[str, Any], *but: str) -> list[Difference]:
        """How the settings differ from the `earlier` ones, except for those named in `but`."""
        names = [name for name in self._settings if name in earlier and name not in but]
        return [
            change
            for name in names
            for change in _changes(name, earlier[name], self._settings[name])
        ]

    def _program_has_changed(self) -> bool:
        """Whether a user's program has changed since its launches failed. The settings alone do not
        say what it reads and loads."""
        failed = filter(None, map(_launch_in, self.path.glob("launch-*.partial.json")))
        earlier = [each.identity for each in failed if each.identity and each.of_program]
        return bool(earlier and differences(earlier[0], self.identity_now(earlier)))

    def _begin(self) -> None:
        """Starts a sweep in a folder without results. What failed there under other settings is
        kept, but is no failure of this experiment."""
        earlier = self._earlier_settings()
        if earlier is None or self._changes_since(earlier) or self._program_has_changed():
            for index in {launch_number(each) for each in self.path.glob("launch-*")}:
                self.keep_evidence(index)
            for log in filter(failure_in, self.earlier_failures()):
                with log.open("a") as file:
                    print("barrier-sweep: that was under other settings", file=file)
            for partial in self.path.glob("launch-*.try-*.partial.json"):
                partial.rename(partial.with_suffix(".earlier"))
        self._file.truncate(0)
        record = self._settings | {"recipe": self.set.recipe.record()}
        self._file.write(json.dumps(record, indent=1).encode())
        self._file.flush()

    def _refuse(self, what: str, found: list[Difference]) -> NoReturn:
        raise UserError(f"'{self.path}' {what} ({in_a_sentence(found)}); use another folder")

    def _require_same_as_before(self) -> None:
        """Refuses to add launches to a folder whose earlier ones ran with other settings or
        files."""
        earlier = self._earlier_settings()
        if earlier is None:
            raise UserError(
                f"'{self.path}' holds launches, but no readable sweep.settings to say how they "
                "were made; use another folder"
            )
        self.asked = Asked.of(self.path) or Asked(0)
        self._identities = set(filter(None, [self.asked.identity]))
        for launch in filter(None, map(_launch_in, sorted(self.path.glob("launch-???.json")))):
            if found := self._take_in(launch):
                self._refuse(f"holds {launch.path.name}, which ran something else", found)
        # An identity knows a variable's file by its content, wherever that lies now.
        found = self._changes_since(earlier, "variables" if self._identities else "")
        if self._identities and not found:
            found = self._differences_from(self.identity_now(list(self._identities)))
        if found:
            self._refuse("holds launches with other settings", found)

    def identity_now(self, earlier: list[Identity]) -> Identity:
        return self.set.identity_now(earlier, self.log_path(0), self.lock)

    def _differences_from(self, identity: Identity) -> list[Difference]:
        return next(filter(None, (differences(each, identity) for each in self._identities)), [])

    def _take_in(self, launch: Launch) -> list[Difference]:
        """Adds the launch's identity and cases to the folder's. If it ran something else than the
        others, this only returns the differences."""
        if launch.identity and (found := self._differences_from(launch.identity)):
            return found
        self._identities |= set(filter(None, [launch.identity]))
        cases = list(dict.fromkeys([*self.asked.cases, *(case.name for case in launch.cases)]))
        self.asked = replace(
            self.asked, cases=cases, identity=self.asked.identity or launch.identity
        )
        return []

    def admit(self, launch: Launch) -> None:
        """Takes in a launch that has just finished. If it ran something else, it is set aside and
        the sweep ends."""
        key = "the launcher or a wrapper"
        found = _changes(key, self._settings[key], self.set.launcher_digests()) or self._take_in(
            launch
        )
        if found:
            aside = launch.path.rename(self.path / f"{self._name_for_a_try(launch.path)}.other")
            self._refuse(f"cannot take {aside.name}, as something has changed meanwhile", found)
        self.note_asked()

    def note_asked(self, **changes: Any) -> None:
        """Changes and saves the folder's record of what was asked for."""
        self.asked = replace(self.asked, **changes)
        self.asked.save(self.path)

    @property
    def lock(self) -> int:
        return self._file.fileno()

    def result_path(self, index: int) -> Path:
        return self.path / f"launch-{index:03}.json"

    def log_path(self, index: int) -> Path:
        return self.result_path(index).with_suffix(".log")

    def has_results(self) -> bool:
        return _has_results(self.path)

    def note_turn(self, index: int, turn: str) -> None:
        with (self.path / TURNS_FILE).open("a") as file:
            print(self.result_path(index).stem, turn, file=file)

    def finished(self, index: int) -> Launch | None:
        launch = _launch_in(self.result_path(index))
        return launch if launch and launch.complete else None

    def _name_for_a_try(self, file: Path) -> str:
        names = (f"{file.stem}.try-{attempt}" for attempt in count(1))
        return next(name for name in names if not any(self.path.glob(f"{name}.*")))

    def keep_evidence(self, index: int) -> None:
        """Renames what a failed launch left: its output, and any fault that it found. Another try
        would overwrite them."""
        log = self.log_path(index)
        partial = log.with_suffix(".partial.json")
        launch = _launch_in(partial)
        has_fault = launch and launch.faults_alone().cases
        if not has_fault and not failure_in(log):
            return
        name = self._name_for_a_try(log)
        if has_fault:
            partial.rename(self.path / f"{name}.partial.json")
        if log.is_file():
            log.rename(self.path / f"{name}.log")

    def note_failure(self, index: int, explanation: str) -> None:
        with self.log_path(index).open("a", errors="replace") as log:
            print(f"\n{FAILED}{' '.join(explanation.split()):.1000}", file=log)

    def earlier_failures(self) -> list[Path]:
        return sorted(self.path.glob("launch-*.try-*.log"))

    def launches(self, most: int) -> list[Launch]:
        """Returns the finished launches among the first `most`, and the faults and crashes of any
        other try."""
        turns = read_turns(self.path)
        finished = filter(None, map(self.finished, range(1, most + 1)))
        partial = filter(None, map(_launch_in, sorted(self.path.glob("launch-*.partial.json"))))
        faults = [launch for launch in map(Launch.faults_alone, partial) if launch.cases]
        launches = [replace(each, turn=turns.get(each.path.stem, "")) for each in finished]
        return launches + faults + crashes_in(self.path, faults)

"""Reads the files and folders that a user names, and sorts what they hold by kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from barrier_tools.cli import UserError, note
from barrier_tools.files.maps import NodeMap, map_in_csv, map_in_json
from barrier_tools.files.predictions import PredictionFile, prediction_file
from barrier_tools.files.profiles import Profile, profile_from
from barrier_tools.files.programs import program_launch_from
from barrier_tools.files.records import reading
from barrier_tools.files.results import Launch, launch_from, read_document
from barrier_tools.files.sweep_files import crashes_in, read_turns, set_folders


@dataclass
class Inputs:
    """All that the files on a command line hold, sorted by kind."""

    launches: list[Launch] = field(default_factory=list)
    # A launch of `barrier-bench library` for each folder that has one.
    libraries: list[Launch] = field(default_factory=list)
    maps: list[NodeMap] = field(default_factory=list)
    predictions: list[PredictionFile] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def add(self, path: Path, name: str) -> None:
        """Reads one file, whose kind is told from its content. `name` is what titles call it."""
        if path.suffix.lower() == ".csv":
            self.maps.append(map_in_csv(path))
            return
        match document := read_document(path):
            case {"barrier_map": record}:
                self.maps.append(map_in_json(path, record))
            case {"barrier_profile": record}:
                self.profiles.append(profile_from(name, record))
                if (later := path.with_suffix(".partial.json")).is_file():
                    note(f"warning: '{later}' is from a later run, which did not reach its end")
            case {"barrier_program": record}:
                self.launches.append(program_launch_from(path, record))
            case {"barrier_tuning": _}:
                pass  # A tuning file may lie among results, and has nothing to plot.
            case {"barrier_table": _}:
                self.files.remove(path)  # An export is no input, so it may be written again.
            case [{"proved": _}, *_]:
                self.predictions.append(prediction_file(name, document))
            case _:
                self.launches.append(launch_from(path, document))


def _files_in(folder: Path) -> list[Path]:
    """Returns the files of one folder that are inputs."""
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name[0] != ".")
    found = [file for file in files if file.suffix.lower() == ".json"]
    # Other CSV files repeat a run's JSON, or are exports.
    if not any(file.stem == "map" for file in found):
        found += [file for file in files if file.name == "map.csv"]
    return found


def _folders_of(path: Path) -> list[Path]:
    """Returns `path` if it is a folder, and the folders of its sets if it is a sweep's."""
    return [folder for folder in [path, *set_folders(path)] if folder.is_dir()]


def _files_of(path: Path) -> list[Path]:
    """Returns the input files that a file or a folder on the command line stands for."""
    if not path.is_dir():
        return [path]
    files = [file for folder in _folders_of(path) for file in _files_in(folder)]
    if not files and not any(crashes_in(folder, []) for folder in _folders_of(path)):
        raise UserError(f"cannot read '{path}': the folder holds no .json file")
    return files


def _add_launches_of_folder(inputs: Inputs, launches: list[Launch], named: set[Path]) -> None:
    """Adds the launches of one folder to `inputs`. Where the folder holds finished runs of the
    benchmark, its library reports and the times of its unfinished runs are left out, unless the
    user `named` those files."""
    libraries = [launch for launch in launches if launch.findings]
    inputs.libraries += libraries[:1]
    if any(each.complete for each in launches if not each.findings):
        launches = [each for each in launches if each.path in named or not each.findings]

    finished = {each.path for each in launches if not each.path.name.endswith(".partial.json")}
    turns = read_turns(launches[0].path.parent)
    for launch in launches:
        if finished and launch.path not in finished and launch.path not in named:
            launch = launch.faults_alone()
            if not launch.cases:
                continue
        elif launch.of_program and not launch.complete:
            launch = launch.faults_alone()
        elif not launch.complete:
            note(f"warning: '{launch.path}' is from a run that was cut short")
        inputs.launches.append(replace(launch, turn=turns.get(launch.path.name.split(".")[0], "")))


def read_inputs(paths: Sequence[Path]) -> Inputs:
    files = list({file.resolve(): file for path in paths for file in _files_of(path)}.values())
    stems = Counter(file.stem for file in files)
    inputs = Inputs(files=files.copy())
    for file in files:
        with reading(file):
            inputs.add(file, file.stem if stems[file.stem] == 1 else str(file))
    folders = list(
        {folder.resolve(): folder for path in paths for folder in _folders_of(path)}.values()
    )
    by_folder: dict[Path, list[Launch]] = defaultdict(list)
    for launch in inputs.launches:
        by_folder[launch.path.parent].append(launch)
    inputs.launches = []
    for launches in by_folder.values():
        _add_launches_of_folder(inputs, launches, set(paths))
    for folder in folders:
        inputs.launches += crashes_in(folder, by_folder[folder])
    return inputs

"""A sweep's folder holds its plug-ins and tuning files, so that it can be run again elsewhere."""

import os
import shutil
from pathlib import Path

from barrier_tools.sweep.digests import option_files
from barrier_tools.sweep.launcher import ask
from barrier_tools.sweep.run_plan import DRY_RUN, RunPlan
from barrier_tools.sweep.sets import SweepSet

_FOLDER = "plugins"
_SOURCES = (".cpp", ".cc", ".cxx", ".c++", ".C")


def _place_of(name: str) -> Path:
    """Returns a file's absolute path. A link keeps its own name, by which launches know the
    file."""
    return Path(name).parent.resolve() / Path(name).name


def _parts_of(source: str, sweep_set: SweepSet) -> tuple[list[str], str]:
    """Returns a plug-in source's own headers, and the library built from it. If it cannot be built,
    the first launch will say why."""
    words = [sweep_set.bench, "--plugin", source, "-a", "counter", "--topology", "core:2 pu:1"]
    plan = RunPlan.in_output(ask([*words, *DRY_RUN], sweep_set.variables).stdout)
    for file in plan.identity.record["files"] if plan and plan.identity else []:
        if "built" in file:
            return file["headers"], file["built"]
    return [], ""


def keep_files(sweep_set: SweepSet, folder: Path) -> dict[str, str]:
    """Returns where in `folder` each file that the set's options name is kept. The files keep their
    places relative to each other, so that a source finds its headers."""
    named = option_files(sweep_set.options)
    originals = {_place_of(name): name for name in named}
    for source in (name for name in named if name.endswith(_SOURCES)):
        headers, built = _parts_of(source, sweep_set)
        originals |= {_place_of(header): header for header in headers}
        if built:
            originals[_place_of(f"{source}.so")] = built
    if not originals:
        return {}
    root = os.path.commonpath([place.parent for place in originals])
    for place, original in originals.items():
        copy = folder / _FOLDER / place.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if copy.resolve() != Path(original).resolve():
            shutil.copyfile(original, copy)
    return {name: str(_FOLDER / _place_of(name).relative_to(root)) for name in named}

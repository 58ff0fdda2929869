"""The measuring part of scripts/quickstart: a sweep, the library and the map, and their report."""

import argparse
import math
import time
from dataclasses import replace
from pathlib import Path

from barrier_tools import plot, sweep
from barrier_tools.cli import UserError, note
from barrier_tools.files.asked import Asked
from barrier_tools.files.records import read_json, reading
from barrier_tools.sweep.budget import read_budget
from barrier_tools.sweep.recipes import Recipe, words_of
from barrier_tools.sweep.sets import SweepSet

LAUNCHES = 6
OPTIONS = ["--ranks", "pow2,all", "--pattern", "back-to-back,late", "--rounds", "20"]
_SWEEPS_SHARE_OF_BUDGET = 0.8
_LONGEST_EXTRA_S = 900


def _parse(arguments: list[str]) -> argparse.Namespace:
    """Reads the options that scripts/quickstart passes on, which has already checked them."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--ranks", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--launcher", required=True)
    parser.add_argument("--budget", required=True)
    return parser.parse_args(arguments)


def _is_finished(path: Path) -> bool:
    """barrier-bench gives a result file its final name only once the run has finished."""
    try:
        with reading(path):
            return bool(read_json(path))
    except UserError:
        return False


def _options_within(command: str, seconds: float) -> list[str]:
    """Returns the options that make `command` end within `seconds`. Without any, `map` takes half a
    minute at most, and `library` far less."""
    if seconds >= 60:
        return []
    return ["--budget", f"{max(seconds / 2, 0):.3f}s"] if command == "map" else ["--rounds", "20"]


def _measure_extras(launch: SweepSet, folder: Path, deadline: float) -> list[str]:
    """Runs `library` and `map`, and returns the commands that there was no time for. They only add
    to the report, so it is still drawn if they fail."""
    left_out = []
    for command, share_of_rest in (("library", 0.5), ("map", 1)):
        result = folder / f"{command}.json"
        if _is_finished(result):
            continue
        timeout_s = min(_LONGEST_EXTRA_S, share_of_rest * (deadline - time.monotonic()))
        note(f"running `barrier-bench {command}`")
        log = result.with_suffix(".log")
        options = [command, "--quiet", *_options_within(command, timeout_s)]
        outcome = launch.run(options, result, timeout_s, None)
        result.with_suffix(".partial.json").unlink(missing_ok=True)
        if _is_finished(result):
            print(f"\n{outcome.output}", end="", flush=True)
            log.unlink()
        elif outcome.status is None and timeout_s < _LONGEST_EXTRA_S:
            left_out.append(f"`barrier-bench {command}`")
            note("it is left out to meet the budget")
        else:
            note(f"the report lacks that part: {launch.conclude(outcome, result)}; see {log}")
    return left_out


def main(arguments: list[str], own_folder: Path) -> int:
    programs = own_folder.parent
    options = _parse(arguments)
    folder = options.out
    own = [f"--out={folder}", f"--launcher={options.launcher}", f"--launches={LAUNCHES}"]
    deadline = math.inf
    if options.budget:
        seconds = read_budget(options.budget)
        # A launch that has to be ended takes a moment more.
        deadline = time.monotonic() + seconds - min(3, 0.05 * seconds)
        own.append(f"--budget={_SWEEPS_SHARE_OF_BUDGET * seconds:.3f}s")
    status = sweep.main(["-n", str(options.ranks), *own, "--", *OPTIONS], programs)
    if not any(folder.glob("launch-???.json")):
        return status
    if options.ranks > 1:
        recipe = Recipe(options.ranks, launcher=words_of(options.launcher, "--launcher"))
        left_out = _measure_extras(SweepSet(recipe, programs), folder, deadline)
        if asked := Asked.of(folder):
            replace(asked, extras=left_out).save(folder)
    return max(status, plot.main([str(folder), f"--out={folder}"], programs))

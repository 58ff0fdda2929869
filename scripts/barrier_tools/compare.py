"""barrier-compare: what changed between result files or sweeps."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

from barrier_tools.cli import Parser, UserError, listed, note, print_wrapped
from barrier_tools.files.inputs import Inputs, read_inputs
from barrier_tools.files.sweep_files import crashes_in, set_folders
from barrier_tools.reports import export, site_changes
from barrier_tools.reports.study_text import print_ending, print_study, study_table
from barrier_tools.statistics.gate import Verdict, judge
from barrier_tools.statistics.study import Study, side_of
from barrier_tools.statistics.summary import ResultSet

_MOST_LINES = 40


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser(
        arguments,
        "barrier-compare OLD NEW [MORE ...] [OPTIONS]",
        "Compare result files or sweeps with the first, case by case, or two profiles,\n"
        "site by site. The folder of a sweep with sets stands for all of them.",
        "barrier-compare study --fail-above 5 --export change.md",
        "barrier-compare before.json after.json",
    )
    add = parser.options.add_argument
    add("sides", type=Path, nargs="+", metavar="FILE_OR_DIR", help=argparse.SUPPRESS)
    add(
        "--fail-above",
        type=float,
        metavar="PERCENT",
        help="Exit with 1 if a case is shown to be slower by more than this, or anything has "
        "newly failed; and with 2 if a set, launch or case is missing or cannot be judged",
    )
    add("--strict", action="store_true", help="Exit with 1 unless each case is shown to be within")
    export.add_option(parser)
    options = parser.read(arguments)
    if options.fail_above is not None and not 0 <= options.fail_above < math.inf:
        raise UserError("--fail-above takes a percentage of 0 or more")
    return options


def _print_verdict(verdict: Verdict, percent: float | None, strict: bool) -> None:
    for word, lines in (
        ("FAILED", verdict.failures),
        ("FAILED" if strict else "OPEN", verdict.gaps),
    ):
        for line in lines[:_MOST_LINES]:
            print_wrapped(f"{word}: {line}.")
        if len(lines) > _MOST_LINES:
            print(f"{word}: {len(lines) - _MOST_LINES} more of these.")
    if percent is not None and not verdict.failures and not verdict.gaps:
        if strict:
            print(f"Each case is shown to be at most {percent:g}% slower.")
        else:
            print(f"No case is shown to be more than {percent:g}% slower.")


def _sides(paths: list[Path], inputs: list[Inputs], sets: list[Path]) -> list[ResultSet]:
    """Makes a side of each path, with labels that tell the sides apart."""
    sides = [
        side_of(path, each.launches, path.name if path in sets else "")
        for path, each in zip(paths, inputs)
    ]
    labels = [side.label for side in sides]
    for side, path in zip(sides, paths):
        if labels.count(side.label) > 1 and side.label != str(path):
            side.label += f" ({path})"
    return sides


def _require_something_in_common(study: Study, paths: list[Path]) -> None:
    for side, path in zip(study.later, paths[1:]):
        has_failed = side.failed_tries or study.first.failed_tries
        if not has_failed and not any(
            judgement.new_fault or (judgement.old and judgement.new)
            for judgement in study.judgements_of(side)
        ):
            raise UserError(
                f"'{paths[0]}' and '{path}' have no timed case in common; a case is its "
                "algorithm, transport, ranks, teams, placement, wait and pattern"
            )


def _compare_profiles(
    options: argparse.Namespace, inputs: list[Inputs], files: list[Path], gated: bool
) -> int:
    if len(inputs) != 2 or any(len(each.profiles) != 1 or each.launches for each in inputs):
        raise UserError("a profile can be compared only with one other profile")
    if gated:
        raise UserError("two profiles give no interval to gate on; use barrier-sweep --program")
    old, new = (
        replace(each.profiles[0], name=str(path)) for each, path in zip(inputs, options.sides)
    )
    export.write(options.export, [site_changes.table(old, new)], files)
    site_changes.print_changes(old, new)
    return 0


def main(arguments: list[str], _programs: Path) -> int:
    options = _parse(arguments)
    sets = [folder for path in options.sides for folder in set_folders(path)]
    paths = [folder for path in options.sides for folder in set_folders(path) or [path]]
    empty = [
        folder
        for folder in sets
        if not any(folder.glob("launch-*.json")) and not crashes_in(folder, [])
    ]
    empty_set_messages = [f"the set {each.name} has no launch" for each in empty]
    if paths[0] in empty or len(paths) - len(empty) < 2:
        cure = "name two sides or more, or the folder of a sweep with several sets"
        raise UserError(
            f"{listed(empty_set_messages)}; run the sweep again" if empty_set_messages else cure
        )
    paths = [path for path in paths if path not in empty]
    inputs = [read_inputs([path]) for path in paths]
    files = [file for each in inputs for file in each.files]
    gated = options.fail_above is not None or options.strict
    if any(each.profiles and not each.launches for each in inputs):
        return _compare_profiles(options, inputs, files, gated)
    study = Study(_sides(paths, inputs, sets))
    _require_something_in_common(study, paths)
    export.write(options.export, [study_table(study)], files)

    print_study(study)
    verdict = Verdict()
    if gated:
        is_one_sweep = len(options.sides) == 1
        verdict = judge(study, paths, options.fail_above, options.strict, is_one_sweep)
        verdict.gaps = empty_set_messages + verdict.gaps
        _print_verdict(verdict, options.fail_above, options.strict)
    elif empty_set_messages:
        note(f"warning: {listed(empty_set_messages)}")
    print_ending(study)
    if verdict.failures or (verdict.gaps and options.strict):
        return 1
    if verdict.gaps:
        raise UserError(f"the gate neither passes nor fails, since {verdict.gaps[0]}")
    return 0

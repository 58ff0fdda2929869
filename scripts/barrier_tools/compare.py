"""barrier-compare: what changed between result files or sweeps."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

from barrier_tools import export, site_changes
from barrier_tools.cli import Parser, UserError, listed, print_wrapped
from barrier_tools.inputs import Inputs, read_inputs
from barrier_tools.study import Judgement, Study, side_of
from barrier_tools.study_text import print_ending, print_study, study_table
from barrier_tools.sweep_folder import set_folders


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
        help="Exit with 1 if a case is shown to be slower by more than this, or has "
        "become wrong, hung or skipped; and with 2 if no case could be judged",
    )
    add("--strict", action="store_true", help="Also exit with 1 if a case could not be judged")
    export.add_option(parser)
    options = parser.read(arguments)
    if options.fail_above is not None and not 0 <= options.fail_above < math.inf:
        raise UserError("--fail-above takes a percentage of 0 or more")
    return options


def _passes(study: Study, percent: float | None, strict: bool) -> bool:
    def name(each: Judgement) -> str:
        return each.case.name + f" of {each.side.label}" * (len(study.later) > 1)

    failures = [
        f"{name(each)} has {'become ' * (fault.status != 'failed')}{fault.status}"
        + f" ({fault.reason})" * bool(fault.reason)
        for each in study.judgements
        if (fault := each.new_fault)
    ]
    if percent is not None:
        slower = study.slower_than(percent)
        failures += [
            f"{name(each)} is shown to be more than {percent:g}% slower" for each in slower
        ]
        if not slower and not study.unjudged_sides():
            print(f"No case is shown to be more than {percent:g}% slower.")
    if strict and study.obstacles():
        failures.append("--strict asks that every case be judged")
    for failure in failures:
        print_wrapped(f"FAILED: {failure}.")
    return not failures


def _compare_profiles(
    options: argparse.Namespace, inputs: list[Inputs], files: list[Path], gated: bool
) -> int:
    if len(inputs) != 2 or any(len(each.profiles) != 1 or each.launches for each in inputs):
        raise UserError("a profile can be compared only with one other profile")
    if gated:
        raise UserError("two profiles give no interval to gate on; use barrier-sweep --program")
    old, new = (replace(each.profiles[0], name=str(at)) for each, at in zip(inputs, options.sides))
    export.write(options.export, [site_changes.table(old, new)], files)
    site_changes.print_changes(old, new)
    return 0


def main(arguments: list[str], _programs: Path) -> int:
    options = _parse(arguments)
    paths = [folder for path in options.sides for folder in set_folders(path) or [path]]
    if len(paths) < 2:
        raise UserError("name two sides or more, or the folder of a sweep with several sets")
    inputs = [read_inputs([path]) for path in paths]
    files = [file for each in inputs for file in each.files]
    gated = options.fail_above is not None or options.strict
    if any(each.profiles and not each.launches for each in inputs):
        return _compare_profiles(options, inputs, files, gated)
    sides = [side_of(path, each.launches) for path, each in zip(paths, inputs)]
    labels = [side.label for side in sides]
    for side, path in zip(sides, paths):
        if labels.count(side.label) > 1 and side.label != str(path):
            side.label += f" ({path})"
    study = Study(sides)
    for side, path in zip(study.later, paths[1:]):
        if not any(each.new_fault or (each.old and each.new) for each in study.of(side)):
            raise UserError(
                f"'{paths[0]}' and '{path}' have no timed case in common; a case is its "
                "algorithm, transport, ranks, teams, placement, wait and pattern"
            )
    export.write(options.export, [study_table(study)], files)

    print_study(study)
    passed = not gated or _passes(study, options.fail_above, options.strict)
    print_ending(study)
    if gated and passed and (unjudged := study.unjudged_sides()):
        raise UserError(
            f"the gate could judge no case of {listed([side.label for side in unjudged])}, so it "
            "neither passes nor fails. Let the sides take turns in one barrier-sweep --set"
        )
    return 0 if passed else 1

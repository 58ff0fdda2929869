"""barrier-sweep: repeats launches, and sums them up or compares their sets."""

import argparse
import importlib
import sys
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

from barrier_tools.cli import (
    Parser,
    UserError,
    counted,
    listed,
    note,
    number,
    print_table,
    print_wrapped,
)
from barrier_tools.files.sweep_files import MOST_LAUNCHES, launch_number
from barrier_tools.reports.answer import answer
from barrier_tools.statistics.estimates import Estimate
from barrier_tools.statistics.pooling import group_by_identity
from barrier_tools.statistics.summary import ResultSet, Summary
from barrier_tools.sweep.again import Again
from barrier_tools.sweep.budget import Budget, read_budget
from barrier_tools.sweep.dry_run import print_dry_run
from barrier_tools.sweep.folder import SweepFolder, note_sets, require_like_sweep
from barrier_tools.sweep.kept_files import keep_files
from barrier_tools.sweep.recipes import recipes_from
from barrier_tools.sweep.sets import SweepSet, sets_from
from barrier_tools.sweep.turns import Turns

_DEFAULT_LAUNCHES = 10


def _parse(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns the sweep's options, and the rest of the line: barrier-bench's options, or the
    program."""
    parser = Parser(
        arguments,
        "barrier-sweep -n RANKS -o DIR [OPTIONS] [-- BARRIER-BENCH OPTIONS]",
        "Repeat launches of barrier-bench, or of your program. Run it again to resume.",
        "barrier-sweep -n 8 -o node -- --ranks pow2",
        "barrier-sweep -n 8 -o study --set old= --set new=other/barrier-bench",
        "barrier-sweep -n 8 -o study --program ./app arguments",
        "barrier-sweep --again study -o anew",
    )
    parser.allow_abbrev = False
    add, rare = parser.options.add_argument, parser.rare
    add("-n", type=int, dest="ranks", help="Ranks to launch")
    add(
        "-o", "--out", type=Path, required=True, metavar="DIR", help="For launch-001.json and so on"
    )
    add("--launches", type=int, metavar="N", help="Of each set [10]")
    add("--dry-run", action="store_true", help="Only show about how long it takes")
    add("--budget", metavar="TIME", help="End within 20min, say, by doing less")
    add("--again", type=Path, metavar="DIR", help="Run that folder's commands and plug-ins anew")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=WORDS",
        help="One side of a comparison; repeatable. WORDS are "
        "VAR=value, another barrier-bench, and options",
    )
    add(
        "--launcher",
        default="",
        metavar="COMMAND",
        help='Such as "srun --mpi=pmi2" [that of the build]',
    )
    add(
        "--set-launcher",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help=rare("One set's own. Either gets -n RANKS, unless it holds {n} for the count"),
    )
    add(
        "--launch-timeout",
        type=float,
        metavar="SECONDS",
        help=rare("A launch that takes longer is ended [3600]"),
    )
    add(
        "--program",
        action="store_true",
        help="The rest of the line is your MPI program, to run without and with barrier-run",
    )
    add(
        "--figure",
        default="",
        metavar="REGEX",
        help=rare("Judge a program by the last match in its output, and not by its wall time"),
    )
    add("--higher-is-better", action="store_true", help=rare("Of that figure"))
    split = next(
        (
            index
            for index, word in enumerate(arguments)
            if word.partition("=")[0] in ("--", "--program")
        ),
        len(arguments),
    )
    mark, _, attached = "".join(arguments[split : split + 1]).partition("=")
    own, rest = arguments[:split], arguments[split + 1 :]
    if mark == "--program":
        own.append(mark)
    if attached:
        rest.insert(0, attached)
    options = parser.read(own)

    if options.program and not rest:
        raise UserError("--program needs your program, as in: --program ./app arguments")
    if options.figure and not (options.program or options.again):
        raise UserError("--figure is for a --program, which must come last")
    if options.higher_is_better and not options.figure:
        raise UserError("--higher-is-better is for a --figure; of the wall time, less is better")
    if options.ranks is None and not options.again:
        raise UserError("give the ranks to launch with -n, or an earlier sweep with --again")
    if options.ranks is not None and options.ranks < 1:
        raise UserError("-n takes 1 rank or more")
    if options.launches is not None and not 1 <= options.launches <= MOST_LAUNCHES:
        raise UserError(f"--launches takes 1 to {MOST_LAUNCHES}")
    if options.launch_timeout is not None and not 0 < options.launch_timeout <= 1e6:
        raise UserError("--launch-timeout takes seconds, above 0 and up to 1000000")
    return options, rest


def _median_and_interval(estimate: Estimate | None) -> list[str]:
    if estimate is None:
        return ["-", "-"]
    return [number(estimate.median), " .. ".join(map(number, estimate.interval or ())) or "-"]


def _row(summary: Summary) -> list[str]:
    """One case's row in the summary that a sweep prints."""
    if not (values := summary.values()):
        return [summary.case.series.label, (summary.fault or summary.case).status, "", "", "", ""]
    spread = f"{number(min(values))} .. {number(max(values))}"
    return [
        summary.label,
        *_median_and_interval(summary.estimate()),
        spread,
        *_median_and_interval(summary.estimate("speedup")),
    ]


def _print_summary(results: ResultSet) -> None:
    print_wrapped(f"Across launches: {results.interval_meaning}")
    for caption in results.captions():
        print_wrapped(caption)
    for scene, summaries in results.by_scene.items():
        headings = ["case", "median ns", "95% interval", "range", "speed-up", "95% interval"]
        core_to_core = results.core_to_core_ns(scene)
        title = f"{scene}; core-to-core {number(core_to_core)} ns" if core_to_core else str(scene)
        if (noise := results.noise_share(scene)) is not None:
            title += f"; noise {noise:.1%}"
        if any(summary.oversubscribed for summary in summaries.values()):
            title += "; OVERSUBSCRIBED"
        print()
        print_wrapped(title)
        print_table([headings, *map(_row, summaries.values())])
        for _, same in groupby(results.timed(scene), lambda each: each.case.barrier):
            if len(names := [each.label for each in same]) > 1:
                print_wrapped(f"The very same barrier: {listed(names, len(names))}.", "  ")
    for warning in results.warnings():
        note(f"warning: {warning}")
    print()
    for line in [f"FOUND: {each}." for each in results.findings()] + answer(results):
        print_wrapped(line)


def _print_comparison(sides: list[ResultSet]) -> None:
    # These modules are imported here, since a sweep without sets needs no scipy.
    from barrier_tools.reports.study_text import print_ending, print_study
    from barrier_tools.statistics.study import Study

    study = Study(sides)
    print_study(study)
    print_ending(study)


def _report(sides: list[ResultSet], launches: int, left_out: set[int]) -> int:
    """Prints the summary or the comparison, and returns the exit status."""
    present = [side for side in sides if side.launches]
    if len(present) > 1 or any(side.launches[0].of_program for side in present):
        _print_comparison(present)
    elif present:
        if len(sides) > 1:
            print_wrapped(f"Only {present[0].label} has launches, so nothing is compared.")
        _print_summary(present[0])
    status = int(any(side.findings() for side in sides))
    for side in sides:
        finished = {launch_number(launch.path) for launch in side.launches if launch.complete}
        if left_out and not finished:
            status = 1
            note(f"error: no launch{f' of {side.label}' if side.label else ''} fit in the budget")
        tried = set(range(1, launches + 1)) - left_out
        if failed := [str(index) for index in sorted(tried - finished)]:
            status = 1
            note(
                f"error: {counted(len(failed), 'launch', 'launches')}"
                f"{f' of {side.label}' if side.label else ''} failed ({', '.join(failed)}); "
                "the same command tries again"
            )
    return status


def _open_folders(
    stack: ExitStack, out: Path, sets: list[SweepSet], launches: int
) -> list[SweepFolder]:
    """Locks each set's folder and records there what is to be done. Returns the folders in the
    order in which the sweep first named its sets."""
    has_sets = bool(sets[0].name)
    require_like_sweep(out, has_sets)
    # Folders are locked in the order of their names, or two sweeps could wait for each other.
    folders = {
        each.name: stack.enter_context(SweepFolder(out / each.name, each))
        for each in sorted(sets, key=lambda each: each.name)
    }
    names = note_sets(out, [each.name for each in sets]) if has_sets else []
    for name, folder in folders.items():
        kept = folder.asked.kept_files or keep_files(folder.set, folder.path)
        launches_in_all = max(launches, folder.asked.launches)
        folder.note_asked(launches=launches_in_all, name=name, sets=names, kept_files=kept)
    return [folders[name] for name in names or [""] if name in folders]


def _tidy_up(folder: SweepFolder, side: ResultSet) -> None:
    """Deletes the logs of the benchmark's complete launches, and points to those of failed
    tries."""
    for launch in side.launches:
        if launch.complete and not launch.of_program:
            launch.path.with_suffix(".log").unlink(missing_ok=True)
    if logs := [str(log) for log in folder.earlier_failures()]:
        note(f"warning: earlier tries failed; their output is kept in {listed(logs)}")


def main(arguments: list[str], programs: Path) -> int:
    options, rest = _parse(arguments)
    budget_s = None if options.budget is None else read_budget(options.budget)
    out, launches = options.out, options.launches or _DEFAULT_LAUNCHES
    again = Again(options, rest) if options.again else None
    if again:
        out, launches, budget_s = out.absolute(), again.launches, budget_s or again.budget_s
        again.announce_and_enter()
    budget = Budget(budget_s) if budget_s else None
    recipes = again.recipes if again else recipes_from(options, rest)
    if recipes[0].program and options.dry_run:
        raise UserError("--dry-run cannot tell how long your program takes; --budget limits it")
    sets = sets_from(recipes, programs)
    if options.dry_run:
        print_dry_run(sets, launches, budget)
        return 0
    if len(sets) > 1 or recipes[0].program:
        # A missing scipy should show now, and not after hours of launches.
        importlib.import_module("barrier_tools.statistics.study")

    with ExitStack() as stack:
        folders = _open_folders(stack, out, sets, launches)
        if again:
            for folder in folders:
                again.print_differences(folder)
        sys.stdout.flush()
        turns = Turns(folders, launches, budget)
        turns.run_missing()
        # A folder's launches all ran the same, so grouping them only drops copies.
        sides = [
            ResultSet(folder.set.name, sum(group_by_identity(folder.launches(launches)), []))
            for folder in folders
        ]
        for folder, side in zip(folders, sides):
            _tidy_up(folder, side)
    return _report(sides, launches, turns.left_out)

"""barrier-sweep: repeats launches, and sums them up or compares their sets."""

import argparse
import importlib
import random
import time
import uuid
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

from barrier_tools.answer import answer
from barrier_tools.cli import UserError, counted, listed, note, number, print_table, print_wrapped
from barrier_tools.estimates import Estimate
from barrier_tools.launcher import run_launch
from barrier_tools.summary import ResultSet, Summary
from barrier_tools.sweep_folder import SweepFolder, note_sets, require_like_sweep
from barrier_tools.sweep_sets import Common, SweepSet

MOST_LAUNCHES = 999


def _parse(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="barrier-sweep",
        usage="%(prog)s -n RANKS -o DIR [options] [-- barrier-bench options]",
        description="Repeats launches of barrier-bench into DIR/launch-001.json and so on. "
        "Run it again to resume, or to add launches.",
        epilog="Example: barrier-sweep -n 8 -o study --set old= --set new=other/barrier-bench",
    )
    parser.add_argument("-n", type=int, required=True, dest="ranks", help="ranks to launch")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--launches", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=WORDS",
        help="repeatable: sets take shuffled turns into DIR/NAME, and are compared with the "
        "first. WORDS are any VAR=value, then another barrier-bench if wanted, then options",
    )
    parser.add_argument(
        "--set-launcher",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="one set's own --launcher",
    )
    parser.add_argument(
        "--launcher",
        default="",
        metavar="COMMAND",
        help='such as "srun --mpi=pmi2"; -n RANKS is added unless it holds {n} for the count. '
        "Default: the launcher that belongs to the build",
    )
    parser.add_argument(
        "--launch-timeout",
        type=float,
        default=3600,
        metavar="SECONDS",
        help="a launch that takes longer is ended; default: 3600",
    )
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:split])
    bench_options = arguments[split + 1 :]

    if options.ranks < 1:
        raise UserError("-n takes 1 rank or more")
    if not 1 <= options.launches <= MOST_LAUNCHES:
        raise UserError(f"--launches takes 1 to {MOST_LAUNCHES}")
    if not 0 < options.launch_timeout <= 1e6:
        raise UserError("--launch-timeout takes seconds, above 0 and up to 1000000")
    return options, bench_options


def _cells(estimate: Estimate | None) -> list[str]:
    if estimate is None:
        return ["-", "-"]
    return [number(estimate.median), " .. ".join(map(number, estimate.interval or ())) or "-"]


def _row(summary: Summary) -> list[str]:
    if not (values := summary.values()):
        return [summary.case.series.label, (summary.fault or summary.case).status, "", "", "", ""]
    spread = f"{number(min(values))} .. {number(max(values))}"
    return [
        summary.label,
        *_cells(summary.estimate()),
        spread,
        *_cells(summary.estimate("speedup")),
    ]


def _print_summary(results: ResultSet) -> None:
    print_wrapped(f"Across launches: {results.interval_meaning}")
    for scene, summaries in results.by_scene.items():
        headings = ["case", "median ns", "95% interval", "range", "speed-up", "95% interval"]
        hand_over = results.hand_over_ns(scene)
        title = f"{scene}; hand-over {number(hand_over)} ns" if hand_over else str(scene)
        oversubscribed = any(summary.oversubscribed for summary in summaries.values())
        print()
        print_wrapped(title + "; OVERSUBSCRIBED" * oversubscribed)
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
    # Late, since a sweep without sets needs no scipy.
    from barrier_tools.study import Study
    from barrier_tools.study_text import print_study, print_unjudged

    study = Study(sides)
    print_study(study)
    print_unjudged(study)


def _run_missing(folders: list[tuple[SweepSet, SweepFolder]], options: argparse.Namespace) -> None:
    """Turn by turn, each in a new order, so that no set gains from the machine's drift."""
    missing = [
        (index, *each)
        for index in range(1, options.launches + 1)
        for each in random.sample(folders, len(folders))
        if not each[1].finished(index)
    ]
    wanted = options.launches * len(folders)
    if len(missing) < wanted:
        note(f"resuming: {wanted - len(missing)} of {wanted} are there")
    # Launches of one number are no pair if a stop lay between them.
    run_id = uuid.uuid4().hex[:8]
    refused = set()
    start = time.monotonic()
    for done, (index, sweep_set, folder) in enumerate(missing):
        if sweep_set.name in refused:
            continue
        whose = f"{sweep_set.name}: " * bool(sweep_set.name)
        seconds_left = (time.monotonic() - start) / max(done, 1) * (len(missing) - done)
        left = f", about {seconds_left:.0f} s left" if done else ""
        note(f"{whose}launch {index} of {options.launches}{left}")
        if sweep_set.name:
            folder.note_turn(index, f"{run_id}-{index}")
        folder.keep_evidence(index)
        outcome = run_launch(
            [*sweep_set.command, f"--out={folder.result_path(index)}"],
            sweep_set.variables,
            folder.log_path(index),
            options.launch_timeout,
            folder.lock,
        )
        # Launchers lie: Hydra may exit with 0 after Ctrl-C, and srun with 1 after a good run.
        if folder.finished(index):
            continue
        if outcome.refused and not folder.has_results():
            refused.add(sweep_set.name)
            if len(refused) == len(folders):
                raise UserError(f"{whose}barrier-bench refuses to run: {outcome.explanation}")
        folder.note_failure(index, outcome.explanation)
        note(f"{whose}launch {index} failed: {outcome.explanation}; see {folder.log_path(index)}")


def _report(sides: list[ResultSet], launches: int) -> int:
    present = [side for side in sides if side.launches]
    if len(present) > 1:
        _print_comparison(present)
    elif present:
        if len(sides) > 1:
            print_wrapped(f"Only {present[0].label} has launches, so nothing is compared.")
        _print_summary(present[0])
    status = int(any(summary.fault for side in sides for summary in side.by_name.values()))
    for side in sides:
        finished = {int(launch.path.stem[-3:]) for launch in side.launches if launch.complete}
        if failed := [str(index) for index in range(1, launches + 1) if index not in finished]:
            status = 1
            note(
                f"error: {counted(len(failed), 'launch', 'launches')}"
                f"{f' of {side.label}' if side.label else ''} failed ({', '.join(failed)}); "
                "the same command tries again"
            )
    return status


def main(arguments: list[str], programs: Path) -> int:
    options, bench_options = _parse(arguments)
    common = Common(options.ranks, options.launcher, programs / "barrier-bench", bench_options)
    sets = common.sets(options.set, options.set_launcher)
    if len(sets) > 1:
        importlib.import_module("barrier_tools.study")  # A missing package should show at once.
    require_like_sweep(options.out, has_sets=bool(options.set))

    with ExitStack() as stack:
        # In one order, or two sweeps could each wait for the other's lock.
        folders = {
            each.name: stack.enter_context(
                SweepFolder(options.out / each.name, each.settings, each.variables)
            )
            for each in sorted(sets, key=lambda each: each.name)
        }
        if options.set:
            note_sets(options.out, [each.name for each in sets])
        _run_missing([(each, folders[each.name]) for each in sets], options)
        sides = [
            ResultSet(each.name, folders[each.name].launches(options.launches)) for each in sets
        ]
        for launch in (launch for side in sides for launch in side.launches if launch.complete):
            launch.path.with_suffix(".log").unlink(missing_ok=True)
        if logs := [str(log) for each in folders.values() for log in each.earlier_failures()]:
            note(f"warning: earlier tries failed; their output is kept in {listed(logs)}")
    return _report(sides, options.launches)

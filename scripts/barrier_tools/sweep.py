"""barrier-sweep: repeats launches, and sums them up."""

import argparse
import shlex
import subprocess
import time
from pathlib import Path

from barrier_tools.cli import UserError, counted, note, number, print_table, print_wrapped
from barrier_tools.launcher import run_launch
from barrier_tools.summary import ResultSet, series_label
from barrier_tools.sweep_folder import SweepFolder

MOST_LAUNCHES = 999


def _parse(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="barrier-sweep",
        usage="%(prog)s -n RANKS -o DIR [options] [-- barrier-bench options]",
        description="Repeats launches of barrier-bench into DIR/launch-001.json and so on. "
        "Run it again to resume, or to add launches.",
        epilog="Example: barrier-sweep -n 8 --launches 10 -o results/mine -- -a tuned,tree",
    )
    parser.add_argument("-n", type=int, required=True, dest="ranks", help="ranks to launch")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--launches", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument(
        "--launcher",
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
    if any(word.startswith(("-o", "--out")) for word in bench_options):
        raise UserError("the sweep names each launch's file, so -o cannot follow --")
    return options, bench_options


def _launcher_words(launcher: str | None, version_text: str, ranks: int) -> list[str]:
    try:
        words = shlex.split(launcher or "") or [version_text.split("launcher: ")[-1].strip()]
    except ValueError as error:
        raise UserError(f"cannot read --launcher: {error}") from error
    if not any("{n}" in word for word in words):
        words += ["-n", "{n}"]
    return [word.replace("{n}", str(ranks)) for word in words]


def _print_summary(results: ResultSet) -> None:
    print_wrapped(f"Across launches: {results.interval_meaning}")
    for scene, summaries in results.by_scene.items():
        rows = [["case", "median ns", "95% interval", "range", "speed-up", "95% interval"]]
        for series, summary in summaries.items():
            time_ns, speedup = summary.estimate(), summary.estimate("speedup")
            if time_ns is None:
                status = (summary.fault or summary.case).status
                rows.append([series_label(series), status, "", "", "", ""])
                continue
            spread = f"{number(min(summary.values()))} .. {number(max(summary.values()))}"
            rows.append(
                [series_label(series), number(time_ns.median), time_ns.interval_text, spread]
                + ([number(speedup.median), speedup.interval_text] if speedup else ["-", "-"])
            )
        hand_over = results.hand_over_ns(scene)
        title = f"{scene}; hand-over {number(hand_over)} ns" if hand_over else str(scene)
        oversubscribed = any(summary.oversubscribed for summary in summaries.values())
        print()
        print_wrapped(title + "; OVERSUBSCRIBED" * oversubscribed)
        print_table(rows)
    for warning in results.warnings():
        note(f"warning: {warning}")
    print()
    print_wrapped(results.answer())


def _run_missing(folder: SweepFolder, command: list[str], options: argparse.Namespace) -> None:
    missing = [index for index in range(1, options.launches + 1) if not folder.finished(index)]
    if len(missing) < options.launches:
        note(f"resuming: {options.launches - len(missing)} of {options.launches} are there")
    start = time.monotonic()
    for done, index in enumerate(missing):
        seconds_left = (time.monotonic() - start) / max(done, 1) * (len(missing) - done)
        left = f", about {seconds_left:.0f} s left" if done else ""
        note(f"launch {index} of {options.launches}{left}")
        outcome = run_launch(
            [*command, f"--out={folder.result_path(index)}"],
            folder.log_path(index),
            options.launch_timeout,
            folder.lock,
        )
        # Launchers lie: Hydra may exit with 0 after Ctrl-C, and srun with 1 after a good run.
        if folder.finished(index):
            continue
        if outcome.refused and not folder.has_results():
            raise UserError(f"barrier-bench refuses to run: {outcome.explanation}")
        note(f"launch {index} failed: {outcome.explanation}; see {folder.log_path(index)}")


def main(arguments: list[str], programs: Path) -> int:
    options, bench_options = _parse(arguments)
    bench = str(programs / "barrier-bench")
    asked = subprocess.run([bench, "--version"], capture_output=True, text=True, check=False)
    if asked.returncode != 0:
        raise UserError(f"{bench} does not start: {asked.stderr.strip()}")
    launcher = _launcher_words(options.launcher, asked.stdout, options.ranks)

    settings = {"launcher": launcher, "options": bench_options, "build": asked.stdout}
    with SweepFolder(options.out, settings) as folder:
        _run_missing(folder, [*launcher, bench, *bench_options], options)
        found = {index: folder.finished(index) for index in range(1, options.launches + 1)}
        for index in filter(found.get, found):
            folder.log_path(index).unlink(missing_ok=True)

    launches = [launch for launch in found.values() if launch]
    results = ResultSet("", launches)
    if launches:
        _print_summary(results)
    if failed := [str(index) for index, launch in found.items() if not launch]:
        note(
            f"error: {counted(len(failed), 'launch', 'launches')} failed ({', '.join(failed)}); "
            "the same command tries again"
        )
    return 1 if failed or any(summary.fault for summary in results.by_name.values()) else 0

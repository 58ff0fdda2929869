"""--baseline: speed-ups over another barrier, from the samples that are paired by round."""

import math
from collections.abc import Sequence
from dataclasses import replace

from barrier_tools.cli import UserError, listed
from barrier_tools.files.results import Case, Launch
from barrier_tools.plot.selection import series_called
from barrier_tools.statistics.estimates import Estimate, estimate_median, paired_ratios


def baseline_called(text: str, cases: Sequence[Case]) -> str:
    """The name of the one timed barrier that `text` means."""
    timed = [case for case in cases if case.figures]
    names = [series.name for series in series_called(text, timed)]
    if len(names) == 1:
        return names[0]
    # As in the benchmark, a name without parameters means the variant without any.
    if len(plain := [name for name in names if name.count(":") == text.count(":")]) == 1:
        return plain[0]
    if names:
        raise UserError(f"--baseline '{text}' could be {listed(names)}; name one of them")
    there = list(dict.fromkeys(case.series.name for case in timed))
    raise UserError(
        f"--baseline '{text}' has no time; the files have "
        f"{listed(there, len(there)) if there else 'no timed case'}"
    )


def _speed_up(case: Case, baseline: Case) -> Estimate:
    ratios = paired_ratios(baseline.rounds_ns, case.rounds_ns)
    median, interval = estimate_median(
        ratios or [baseline.figures["median_ns"] / case.figures["median_ns"]]
    )
    doubt = 1 if case is baseline else math.prod(at.doubt_of_pauses for at in (case, baseline))
    return Estimate(median, interval and (interval[0] / doubt, interval[1] * doubt))


def _against(case: Case, candidates: list[Case]) -> Case:
    """Of candidates that differ in their wait, the one with the case's own is taken."""
    figures = {key: value for key, value in case.figures.items() if key != "speedup"}
    intervals = {key: value for key, value in case.intervals.items() if key != "speedup"}
    baseline = min(candidates, key=lambda at: at.series.wait != case.series.wait, default=None)
    if baseline and figures.get("median_ns") and not case.oversubscribed:
        figures["speedup"], interval = _speed_up(case, baseline)
        intervals |= {"speedup": interval} if interval else {}
    name = baseline.name if baseline else ""
    return replace(case, baseline=name, figures=figures, intervals=intervals)


def with_baseline_named(launch: Launch, name: str) -> Launch:
    """Where that barrier has no time, a case has no speed-up."""
    timed = [at for at in launch.cases if at.series.name == name and at.figures.get("median_ns")]
    cases = [_against(at, [one for one in timed if one.scene == at.scene]) for at in launch.cases]
    return replace(launch, cases=cases)

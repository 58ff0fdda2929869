"""--baseline: speed-ups over another barrier, from the samples that are paired by round."""

import math
from collections.abc import Sequence
from dataclasses import replace

from barrier_tools.cli import UserError, listed
from barrier_tools.files.results import Case, Launch
from barrier_tools.plot.selection import series_called
from barrier_tools.statistics.estimates import Estimate, estimate_median, paired_ratios


def baseline_called(text: str, cases: Sequence[Case]) -> str:
    """Returns the name of the one timed barrier that `text` means."""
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
    """A case's speed-up over `baseline`, round by round if the file has the rounds."""
    ratios = paired_ratios(baseline.rounds_ns, case.rounds_ns)
    median, interval = estimate_median(
        ratios or [baseline.figures["median_ns"] / case.figures["median_ns"]]
    )
    margin = (
        1 if case is baseline else math.prod(one.pause_margin_factor for one in (case, baseline))
    )
    return Estimate(median, interval and (interval[0] / margin, interval[1] * margin))


def _against(case: Case, candidates: list[Case]) -> Case:
    """Returns the case with its speed-up over one of `candidates`. If those differ in their wait,
    the one with the case's own wait is taken."""
    figures = {key: value for key, value in case.figures.items() if key != "speedup"}
    intervals = {key: value for key, value in case.intervals.items() if key != "speedup"}
    baseline = min(
        candidates, key=lambda candidate: candidate.series.wait != case.series.wait, default=None
    )
    if baseline and figures.get("median_ns") and not case.oversubscribed:
        figures["speedup"], interval = _speed_up(case, baseline)
        intervals |= {"speedup": interval} if interval else {}
    name = baseline.name if baseline else ""
    return replace(case, baseline=name, figures=figures, intervals=intervals)


def with_baseline_named(launch: Launch, name: str) -> Launch:
    """Returns the launch with all speed-ups taken over the barrier `name`. In a scene where that
    barrier has no time, cases have no speed-up."""
    timed = [
        case for case in launch.cases if case.series.name == name and case.figures.get("median_ns")
    ]
    cases = [
        _against(case, [one for one in timed if one.scene == case.scene]) for case in launch.cases
    ]
    return replace(launch, cases=cases)

"""How each set's times have changed against the first set's."""

import statistics
from functools import cache
from typing import NamedTuple

from barrier_tools.cli import number, percent
from barrier_tools.files.results import Scene, Series
from barrier_tools.plot.names import full_name
from barrier_tools.reports.answer import win_at
from barrier_tools.statistics.summary import ResultSet, Summary


class Change(NamedTuple):
    """The quotient of the two medians that a reader sees, and what barrier-compare makes of it."""

    ratio: float
    verdict: str


def timed_in(results: ResultSet, scene: Scene, series: Series) -> Summary | None:
    """A barrier's times in a scene, or None if this set has none."""
    return next(
        (summary for summary in results.with_baseline(scene) if summary.case.series == series), None
    )


@cache
def change_of(first: ResultSet, results: ResultSet, scene: Scene, series: Series) -> Change | None:
    """Returns None for the first set itself, or if either set lacks a time with a CPU for each
    rank."""
    # These modules are imported here, since a plot of one set needs no scipy.
    from barrier_tools.statistics.matching import match
    from barrier_tools.statistics.study import timings

    old, new = (timed_in(each, scene, series) for each in (first, results))
    if results is first or not old or not new or old.oversubscribed or new.oversubscribed:
        return None
    ratio = statistics.median(new.values()) / statistics.median(old.values())
    verdict = match(timings(old), timings(new)).change.verdict
    is_contrary = verdict == ("faster" if ratio > 1 else "slower")
    return Change(ratio, "cannot tell" if is_contrary else verdict)


def _sentence(sets: list[ResultSet], scene: Scene, series: Series) -> str:
    """One barrier's time in each set, and its change from the first set, in words."""
    parts = []
    for results in sets:
        if summary := timed_in(results, scene, series):
            change = change_of(sets[0], results, scene, series)
            verdict = f" ({percent(change.ratio)}, {change.verdict})" if change else ""
            parts.append(f"{number(summary.median())} ns in {results.label}{verdict}")
    return f"{full_name(series)} at {scene.size}: {'; '.join(parts)}." if len(parts) > 1 else ""


def comparison(sets: list[ResultSet], scene: Scene) -> list[str]:
    """Returns sentences on how the first set's baseline and its winner fare in each set."""
    win = win_at(sets[0], scene)
    leading = [
        sets[0].baseline(scene),
        *(list(win.cases.values()) if win else sets[0].timed(scene))[:1],
    ]
    barriers = dict.fromkeys(summary.case.series for summary in leading if summary)
    return list(filter(None, (_sentence(sets, scene, series) for series in barriers)))

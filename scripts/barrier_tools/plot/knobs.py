"""Plots of what a user can turn: time against a parameter, and against the CPU that a wait uses."""

import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from barrier_tools.files.results import Parameters, Scene, Series
from barrier_tools.plot import style
from barrier_tools.plot.lines import HorizontalAxis, Line, Panel, chosen_lines, draw_lines, point_of
from barrier_tools.plot.names import Key
from barrier_tools.plot.patterns import cost_of, time_unit
from barrier_tools.plot.sheet import Sheet
from barrier_tools.statistics.summary import ResultSet, Summary

# Each wait's marker for matplotlib, followed by the sign that shows it in a caption.
_WAIT_MARKERS = {"spin": "o●", "yield": "s■", "sleep": "v▼", "adaptive": "D◆", "nap": "^▲"}

# For each set and barrier, its cases with their places on the horizontal axis.
Curves = dict[tuple[ResultSet, Series], list[tuple[float, Summary]]]


class Knob(NamedTuple):
    """The name of the parameter that varies, and the scene without that parameter."""

    name: str
    scene: Scene


def _without(name: str, text: str) -> str:
    """Removes the parameter `name` from a barrier's or a pattern's text. A duration is written
    there as `delay=5us`, but its name is `delay_ns`."""
    return re.sub(rf":{re.escape(name.removesuffix('_ns'))}=[^:#]*", "", text)


def _numeric_parameters(parameters: Parameters) -> Iterator[tuple[str, float]]:
    return ((name, value) for name, value in parameters if not isinstance(value, str))


def _at_most_ranks(knobs: dict[Knob, Curves]) -> dict[Knob, Curves]:
    """Keeps each knob that has curves, at the largest rank count that was not oversubscribed."""
    best: dict[Knob, tuple[tuple[bool, int], Knob, Curves]] = {}
    for knob, curves in knobs.items():
        if not curves:
            continue
        fits = not any(each.oversubscribed for curve in curves.values() for _, each in curve)
        merit = (fits, knob.scene.ranks)
        view = knob._replace(scene=knob.scene._replace(ranks=0))
        if view not in best or merit > best[view][0]:
            best[view] = (merit, knob, curves)
    return {knob: curves for _, knob, curves in best.values()}


def _timed(sets: list[ResultSet]) -> Iterator[tuple[ResultSet, Summary]]:
    """Each case of each set, with the baselines."""
    for results in sets:
        for scene in results.scenes:
            yield from ((results, each) for each in results.with_baseline(scene))


def varied_parameters(sets: list[ResultSet]) -> dict[Knob, Curves]:
    """The curves of time against each numeric parameter that took several values."""
    knobs: dict[Knob, Curves] = defaultdict(lambda: defaultdict(list))
    for results, summary in _timed(sets):
        series, scene = summary.case.series, summary.case.scene
        for name, value in _numeric_parameters(summary.case.parameters):
            family = series._replace(choice=_without(name, series.choice), title="")
            knobs[Knob(name, scene)][results, family].append((value, summary))
        for name, value in _numeric_parameters(summary.case.pattern_parameters):
            rest = scene._replace(pattern=_without(name, scene.pattern))
            knobs[Knob(name, rest)][results, series].append((value, summary))
    return _at_most_ranks(
        {
            knob: {key: curve for key, curve in curves.items() if len({x for x, _ in curve}) > 1}
            for knob, curves in knobs.items()
        }
    )


def varied_waits(sets: list[ResultSet]) -> dict[Knob, Curves]:
    knobs: dict[Knob, Curves] = defaultdict(lambda: defaultdict(list))
    for results, summary in _timed(sets):
        if (share := summary.median("cpu_share")) is not None:
            barrier = summary.case.series._replace(wait="spin")
            knobs[Knob("wait", summary.case.scene)][results, barrier].append((100 * share, summary))
    for curves in knobs.values():
        varied = [key for key, curve in curves.items() if len(curve) > 1]
        for key in list(curves):
            if key not in varied and not (varied and key[1].is_mpi_barrier):
                del curves[key]
    return _at_most_ranks(knobs)


def _levels(results: ResultSet, scene: Scene, curves: Curves) -> list[Summary]:
    """Returns the cases to draw as horizontal lines: the baseline, MPI_Barrier and the fastest
    classic, unless they are on a curve already."""
    drawn = {summary for curve in curves.values() for _, summary in curve}
    timed = [
        summary
        for summary in results.by_name.values()
        if summary.timed and summary.case.scene == scene
    ]
    transports = {summary.case.series.transport for summary in drawn}
    classics = [
        summary
        for summary in timed
        if summary.case.series.algorithm in style.CLASSICS
        and summary.case.series.transport in transports
        if all(summary.case.series.algorithm != other.case.series.algorithm for other in drawn)
    ]
    found = [
        results.baseline(scene),
        *(summary for summary in timed if summary.case.series.is_mpi_barrier),
    ]
    found += sorted(classics, key=lambda summary: summary.median() or 0)[:1]
    return [summary for summary in dict.fromkeys(found) if summary and summary not in drawn]


def _titled(series: Series, knob: Knob, curve: list[tuple[float, Summary]]) -> Series:
    """Gives a curve the name that the user gave its barriers, if all have the same."""
    titles = {_without(knob.name, summary.case.series.title) for _, summary in curve}
    return series._replace(title=titles.pop()) if len(titles) == 1 else series


def _draw(
    sheet: Sheet,
    knob: Knob,
    curves: Curves,
    x_axis: HorizontalAxis,
    place_of: Callable[[float, Summary], str],
) -> None:
    """Draws the curves of one parameter. `place_of` names a point's place in words."""
    shown = [summary for curve in curves.values() for _, summary in curve]
    sheet.caution(shown)
    is_overhead = all(cost_of(each) == "overhead_ns" for each in shown)
    figure = "overhead_ns" if is_overhead else "median_ns"
    lines: dict[Key, Line] = {}
    for (results, series), curve in sorted(
        curves.items(),
        key=lambda item: statistics.median(s.median(figure) or 0 for _, s in item[1]),
    ):
        points = [point_of(x, place_of(x, each), each, figure) for x, each in curve]
        if knob.name == "wait":
            markers = (_WAIT_MARKERS.get(each.case.series.wait, "X")[0] for _, each in curve)
            points = [point._replace(marker=marker) for point, marker in zip(points, markers)]
        key = Key(_titled(series, knob, curve), results)
        lines[key] = Line(key, sorted(points, key=lambda point: point.x))

    # A pattern's parameter changes every barrier's time, so there are no levels against that.
    is_barriers_own = all(knob.name in dict(each.case.parameters) for each in shown)
    levels = []
    ends = [end(x for curve in curves.values() for x, _ in curve) for end in (min, max)]
    for results in dict.fromkeys(results for results, _ in curves if is_barriers_own):
        for summary in _levels(results, knob.scene, curves):
            if summary.values(figure):
                points = [point_of(x, f"any {x_axis.label}", summary, figure) for x in ends]
                levels.append(Line(Key(summary.case.series, results), points, is_level=True))
    sheet.note(f"Dash-dotted lines do not depend on {x_axis.label}." if levels else "")
    levels.sort(key=lambda line: line.key.series if line.key else ())
    unit = "cost over the work alone (ns)" if is_overhead else time_unit(knob.scene)
    draw_lines(sheet, [Panel("", levels + chosen_lines(sheet, lines, [], True))], x_axis, unit)


def _value_text(name: str, value: float) -> str:
    if name.endswith("_ns"):
        units = {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1}
    else:
        units = {"G": 1 << 30, "M": 1 << 20, "K": 1 << 10} if name == "bytes" else {}
    return next(
        (f"{value / size:.4g}{unit}" for unit, size in units.items() if value >= size), f"{value:g}"
    )


def against_parameter(sheet: Sheet, knob: Knob, curves: Curves) -> None:
    """Draws time against the value of a numeric parameter, such as the radix."""
    values = sorted({x for curve in curves.values() for x, _ in curve})
    least = next(value for value in values + [1] if value > 0)
    scale: dict[str, Any] = {"value": "linear"}
    if values[-1] >= 8 * least:
        scale = {"value": "symlog", "linthresh": least, "linscale": 0.4}
    name = style.wrapped(knob.name.removesuffix("_ns"), 30, 1)
    ticks = {each: _value_text(knob.name, each) for each in values}
    sheet.note("Bars are 95% intervals.")
    _draw(
        sheet, knob, curves, HorizontalAxis(name, ticks, scale), lambda x, _: f"{name} {ticks[x]}"
    )


def against_cpu_share(sheet: Sheet, knob: Knob, curves: Curves) -> None:
    """Draws time against CPU use. The marker tells the wait, and a line joins the waits of one
    barrier."""
    waits = dict.fromkeys(each.case.series.wait for curve in curves.values() for _, each in curve)
    sheet.note(
        "Waits: " + ", ".join(f"{_WAIT_MARKERS.get(wait, 'X✖')[1]} {wait}" for wait in waits) + "."
    )
    ticks = {float(percent): str(percent) for percent in range(0, 101, 25)}
    x_axis = HorizontalAxis("cpu_share: CPU used (%)", ticks, {"value": "linear"})
    _draw(sheet, knob, curves, x_axis, lambda _, each: each.case.series.wait)

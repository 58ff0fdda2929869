"""Plots with a row for each barrier in each set."""

from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from barrier_tools.cli import counted, number, percent
from barrier_tools.files.results import Scene
from barrier_tools.plot import style
from barrier_tools.plot.changes import change_of
from barrier_tools.plot.choice import wanted_first, whole_barriers
from barrier_tools.plot.lines import CORE_TO_CORE
from barrier_tools.plot.names import Key, full_name, labels_of
from barrier_tools.plot.sheet import Cell, Sheet
from barrier_tools.reports.answer import win_at
from barrier_tools.statistics.summary import ResultSet, Summary

MOST_ROWS = 60
# In ems: the least height of a line of a label, and the room below the rows for their axis.
_LEAST_PITCH = 1.12
_BOTTOM = 3.0
_PERCENTILES = {"p90_ns": "p90", "p99_ns": "p99", "p999_ns": "p99.9"}


class Marks(NamedTuple):
    """What is drawn of one case."""

    marked: list[float]
    line: tuple[float, float]
    reading: str
    ticks: tuple[float, ...] = ()


class Kind(NamedTuple):
    figure: str
    marks_of: Callable[[Summary], Marks]
    explanation: str
    has_ratios: bool = False


def _ranked(summary: Summary) -> Marks:
    """The time's own interval is mostly the machine's drift, which says nothing of the order."""
    time, speedup = summary.estimate(), summary.estimate("speedup")
    assert time
    text, bar = time.text(" ns"), (time.median, time.median)
    if speedup:
        text += f", {speedup.text('x')} as fast as {summary.case.baseline_label}"
    if speedup and speedup.interval and speedup.low:
        slowest, fastest = (time.median * speedup.median / end for end in speedup.interval)
        bar = (fastest, slowest)
    return Marks([time.median], bar, text)


def _compared(summary: Summary) -> Marks:
    """Sets share no rounds, so between them the drift counts."""
    time = summary.estimate()
    assert time
    return _ranked(summary)._replace(line=time.interval or (time.median, time.median))


def _launches(summary: Summary) -> Marks:
    values = sorted(summary.values())
    return Marks(values, (values[0], values[-1]), f"{number(values[0])} to {number(values[-1])} ns")


def _tail(summary: Summary) -> Marks:
    median = summary.median("p50_ns") or 0
    ticks = {name: summary.median(key) or median for key, name in _PERCENTILES.items()}
    longest = max(summary.values("max_ns"), default=median)
    figures = {"median": median, **ticks, "slowest": longest}
    text = ", ".join(f"{name} {number(ns)}" for name, ns in figures.items())
    return Marks([median], (median, longest), text + " ns", tuple(ticks.values()))


RANKING = Kind(
    "median_ns", _ranked, "Bars are 95% intervals of the speed-up, free of shared drift.", True
)
COMPARISON = Kind("median_ns", _compared, "Bars are 95% intervals of the time.", True)
LAUNCHES = Kind("median_ns", _launches, "A marker for each launch.")
TAILS = Kind(
    "p50_ns", _tail, "Single calls, from the median past p90, p99 and p99.9 to the slowest."
)

Cases = dict[Key, Summary]


def _winners(sets: list[ResultSet], scene: Scene) -> set[Key]:
    """A barrier that had no rival in its set has won nothing."""
    wins = ((at, win_at(at, scene)) for at in sets if at.with_baseline(scene)[1:])
    return {Key(each.case.series, at) for at, win in wins if win for each in win.cases.values()}


def _columns(cases: Cases, sets: list[ResultSet], kind: Kind) -> dict[str, dict[Key, str]]:
    """The figures to the right of the rows, by their headings."""
    columns = {"ns": {key: number(each.median(kind.figure)) for key, each in cases.items()}}
    if kind.has_ratios and any(at.case.baseline != at.case.name for at in cases.values()):
        speedups = {key: each.median("speedup") for key, each in cases.items()}
        columns["gain"] = {key: f"{number(ratio)}x" for key, ratio in speedups.items() if ratio}
    if kind.has_ratios and sets[1:]:
        changes = {
            key: change_of(sets[0], key.results, each.case.scene, key.series)
            for key, each in cases.items()
        }
        columns["change"] = {key: percent(at.ratio) for key, at in changes.items() if at}
    return {heading: cells for heading, cells in columns.items() if cells}


def _labels(cases: Cases, letters: float) -> tuple[dict[Key, str], str]:
    """The very same barrier as an earlier row names that, since a reader may hide rows."""
    labels, shared = labels_of(cases)
    firsts: dict[object, str] = {}
    wrapped = {}
    for key, summary in cases.items():
        label = labels[key] + (f" [{summary.fault.status}]" if summary.fault else "")
        first = firsts.setdefault((key.results, summary.case.barrier), label)
        wrapped[key] = style.wrapped(label if first == label else f"{label} = {first}", letters)
    return wrapped, shared


def _that_fit(cases: Cases, scene: Scene, height: float, letters: float) -> Cases:
    """The most wanted whose labels fit `height`, in their order."""
    wanted = wanted_first(cases, [scene])
    for most in range(min(len(wanted), MOST_ROWS), 1, -1):
        kept = set(wanted[: whole_barriers(wanted, most)])
        shown = {key: each for key, each in cases.items() if key in kept}
        lines = sum(label.count("\n") + 1 for label in _labels(shown, letters)[0].values())
        if most == 2 or lines * _LEAST_PITCH <= height:
            return shown
    return cases


def _draw_speed_up_scale(sheet: Sheet, axes: Axes, baseline: Summary) -> None:
    width, height = sheet.ems_of(axes)
    baseline_ns = baseline.median() or 0
    low, high = axes.get_xlim()
    scale = axes.secondary_xaxis("top")
    gains = style.round_values(baseline_ns / high, baseline_ns / low, width / 3.2)
    scale.set_xticks([baseline_ns / each for each in gains], [f"{each:g}x" for each in gains])
    scale.minorticks_off()
    scale.tick_params(length=2, pad=1)
    words = style.wrapped(f"speed-up over {full_name(baseline.case.series)}", 40, 1)
    axes.text(0.5, 1 + 1.8 / height, words, transform=axes.transAxes, ha="center")


def _draw_core_to_core(sheet: Sheet, axes: Axes, ns: float) -> None:
    place = (ns, 0.3 / sheet.ems_of(axes)[1])
    look = {"transform": axes.get_xaxis_transform(), "color": style.GREY}
    name = axes.text(*place, f"\N{NO-BREAK SPACE}{CORE_TO_CORE}", **look)
    sheet.tag(CORE_TO_CORE, axes.axvline(ns, **style.REFERENCE_LINE), name)


def _draw_marks(axes: Axes, y: float, marks: Marks, look: dict[str, Any]) -> list[Artist]:
    several = len(marks.marked) > 1
    places = [*marks.line, *marks.marked]
    look = look | {"linewidth": 0.7 if several or marks.ticks else 1.8}
    look |= {"markevery": slice(2, None), "alpha": 0.6 if several else 1}
    drawn = axes.plot(places, [y] * len(places), **look)
    if marks.ticks:
        heights = [y] * len(marks.ticks)
        drawn += axes.plot(marks.ticks, heights, "|", color=look["color"], markersize=7)
    return list(drawn)


def _look(sheet: Sheet, key: Key, wins: bool) -> dict[str, Any]:
    colour = style.RED if wins else "black" if key.series.is_mpi_barrier else style.BLUE
    marker, size = ("*", 10) if wins else ("o", 6)
    return style.marked(key.series, colour) | {"marker": marker, "markersize": size * sheet.weight}


def _explain(sheet: Sheet, sets: list[ResultSet], cases: Cases, columns: list[str]) -> None:
    if "gain" in columns:
        baseline = next(at.case.baseline_label for at in cases.values() if at.median("speedup"))
        sheet.note(f"The gain is the speed-up over {baseline} in the same launches.")
    if "change" in columns:
        sheet.note(f"The change in time is against {sets[0].label}.")
    if len({(key.results, at.case.barrier) for key, at in cases.items()}) < len(cases):
        sheet.note("Names joined by = are the very same barrier at this rank count.")
    sheet.note(style.explain_markers(key.series for key in cases))


def draw_rows(sheet: Sheet, sets: list[ResultSet], scene: Scene, kind: Kind, unit: str) -> None:
    """In the order of the first set. The references are those of one set, so several have none."""
    found = {Key(at.case.series, each): at for each in sets for at in each.with_baseline(scene)}
    order = list(dict.fromkeys(key.series for key in found))
    every = {
        key: found[key]
        for key in sorted(found, key=lambda key: order.index(key.series))
        if found[key].values(kind.figure)
    }
    baseline = None if sets[1:] else sets[0].baseline(scene)
    core_to_core_ns = None if sets[1:] or scene.has_work else sets[0].core_to_core_ns(scene)
    has_scale = bool(kind.has_ratios and baseline)
    top, foot = 1.4 + 1.6 * has_scale, 1.3 if core_to_core_ns else 0.2

    room_across, room_down = sheet.room()
    letters = min(0.75 * room_across, 44)
    cases = _that_fit(every, scene, room_down - top - foot - _BOTTOM, letters)
    labels, shared = _labels(cases, letters)
    marks = {key: kind.marks_of(each) for key, each in cases.items()}
    columns, winners = _columns(cases, sets, kind), _winners(sets, scene)
    sheet.note(kind.explanation)
    sheet.note("A star marks the winner of its set." if winners else "")
    _explain(sheet, sets, cases, list(columns))
    sheet.note(shared)
    if hidden := {key.series for key in every} - {key.series for key in cases}:
        sheet.note(f"{counted(len(hidden), 'more barrier')} not shown; choose with -a.")

    bold = winners | {key for key in cases if key.series.is_mpi_barrier}
    widths = [
        0.6 + max(style.width_of(at, True) for at in cells.values()) for cells in columns.values()
    ]
    widths = [max(width, 0.6 + style.width_of(heading)) for width, heading in zip(widths, columns)]
    lines = sum(label.count("\n") + 1 for label in labels.values())
    left = 0.8 + max(style.width_of(label, key in bold) for key, label in labels.items())
    cell = Cell(32, 1.6 * max(lines + foot, 3), left, sum(widths) + 0.4, top, _BOTTOM)
    (axes,) = sheet.panels(1, cell)
    width, height = sheet.ems_of(axes)

    axes.set_xlabel(unit, labelpad=2)
    times = [ns for each in marks.values() for ns in (*each.line, *each.marked)]
    times += [core_to_core_ns] if core_to_core_ns else []
    style.fit_axis(axes.xaxis, times, width / (2.2 + style.width_of(f"{max(times):,.0f}")))
    axes.set(ylim=(lines * height / (height - foot), -0.1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(length=2, pad=2)
    if core_to_core_ns:
        _draw_core_to_core(sheet, axes, core_to_core_ns)
    if baseline and (baseline_ns := baseline.median(kind.figure)):
        axes.axvline(baseline_ns, foot / height, color="black", linewidth=0.8, zorder=1.5)
    if baseline and has_scale:
        _draw_speed_up_scale(sheet, axes, baseline)
    rights = [1 + sum(widths[: at + 1]) / width for at in range(len(widths))]
    for heading, x in zip(columns, rights):
        axes.text(
            x, 1 + 0.3 / height, heading, transform=axes.transAxes, color=style.GREY, ha="right"
        )

    names, _ = labels_of(cases, is_short=False)
    above = 0
    for key, label in labels.items():
        y = above + (label.count("\n") + 1) / 2
        above += label.count("\n") + 1
        look = _look(sheet, key, key in winners)
        text = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        text |= {"weight": "bold", "color": look["color"]} if key in bold else {}
        axes.axhline(y, color="#e6e6e6", linewidth=0.7, zorder=0.5)
        drawn = [axes.text(-0.4 / width, y, label, linespacing=1, **text)]
        drawn += [
            axes.text(x, y, at[key], **text) for x, at in zip(rights, columns.values()) if key in at
        ]
        drawn += _draw_marks(axes, y, marks[key], look)
        if cases[key].oversubscribed:
            drawn += axes.plot(marks[key].marked, [y] * len(marks[key].marked), **style.CROSS)
        sheet.tag(names[key], *drawn)
        for ns in marks[key].marked:
            sheet.reading(names[key], axes, ns, y, f"{names[key]}: {marks[key].reading}")

"""Plots with a row for each barrier, and a panel for each set."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from barrier_tools.answer import win_at
from barrier_tools.cli import counted, number
from barrier_tools.plot import style
from barrier_tools.plot.lines import CORE_TO_CORE
from barrier_tools.plot.scaling import leading, with_baseline
from barrier_tools.plot.sheet import LETTER, LINE, Cell, Sheet
from barrier_tools.results import Scene, Series
from barrier_tools.summary import ResultSet, Summary

MOST_ROWS = 60
_LETTERS_IN_A_COLUMN = 26
_PERCENTILES = {"p90_ns": "p90", "p99_ns": "p99", "p999_ns": "p99.9"}


class Row(NamedTuple):
    """What is drawn of one case."""

    marked: list[float]
    line: tuple[float, float]
    reading: str
    ticks: tuple[float, ...] = ()


class Kind(NamedTuple):
    figure: str
    row_of: Callable[[Summary], Row]
    explanation: str
    has_speed_ups: bool = False


def _ranked(summary: Summary) -> Row:
    """The time's own interval is mostly the machine's drift, which says nothing of the order."""
    time, speedup = summary.estimate(), summary.estimate("speedup")
    assert time
    text, bar = time.text(" ns"), (time.median, time.median)
    if speedup:
        text += f", {speedup.text('x')} as fast as {summary.case.baseline_label}"
    if speedup and speedup.interval and speedup.low:
        slowest, fastest = (time.median * speedup.median / end for end in speedup.interval)
        bar = (fastest, slowest)
    return Row([time.median], bar, text)


def _launches(summary: Summary) -> Row:
    values = sorted(summary.values())
    return Row(values, (values[0], values[-1]), f"{number(values[0])} to {number(values[-1])} ns")


def _tail(summary: Summary) -> Row:
    median = summary.median("p50_ns") or 0
    ticks = {name: summary.median(key) or median for key, name in _PERCENTILES.items()}
    longest = max(summary.values("max_ns"), default=median)
    figures = {"median": median, **ticks, "slowest": longest}
    text = ", ".join(f"{name} {number(ns)}" for name, ns in figures.items())
    return Row([median], (median, longest), text + " ns", tuple(ticks.values()))


RANKING = Kind(
    "median_ns",
    _ranked,
    "Bars are 95% intervals of the speed-up, free of shared drift.",
    has_speed_ups=True,
)
LAUNCHES = Kind("median_ns", _launches, "A marker for each launch.")
TAILS = Kind(
    "p50_ns", _tail, "Single calls, from the median past p90, p99 and p99.9 to the slowest."
)


class _Panel:
    def __init__(self, results: ResultSet, scene: Scene, kind: Kind) -> None:
        self.results, self.scene = results, scene
        timed = with_baseline(results, scene)
        self.cases = {each.case.series: each for each in timed if each.values(kind.figure)}
        self.rows = {series: kind.row_of(each) for series, each in self.cases.items()}
        win = win_at(results, scene)
        self.winners = [each.case.series for each in win.cases.values()] if win else []
        self.core_to_core_ns = None if scene.has_work else results.core_to_core_ns(scene)
        self.baseline = results.baseline(scene)

    def look(self, series: Series) -> dict[str, Any]:
        colour = "black" if series.is_mpi_barrier else style.BLUE
        colour = style.RED if series in self.winners else colour
        marker, size = ("*", 10) if series in self.winners else ("o", 6)
        return style.marked(series, colour) | {"marker": marker, "markersize": size}


def _choose_rows(sheet: Sheet, panels: list[_Panel], margins: float) -> list[Series]:
    """In the order of the first panel. Of too many, the leading ones and then the fastest."""
    every = list(dict.fromkeys(series for panel in panels for series in panel.cases))
    most = MOST_ROWS
    if room := sheet.room():
        bands = -(-len(panels) // sheet.columns_for(len(panels)))
        pitch = 1.15 if max(len(each.label) for each in every) + 2 <= _LETTERS_IN_A_COLUMN else 1.8
        most = max(min(most, int((room[1] / bands - margins) / pitch) - 1), 2)
    if len(every) <= most:
        return every
    kept = leading(every, [each.winners for each in panels if each.winners], shows_all=True)[:most]
    sheet.note(f"{counted(len(every) - most, 'more barrier')} not shown; choose with -a.")
    return [each for each in every if each in kept]


def _labels(sheet: Sheet, panel: _Panel, rows: list[Series]) -> list[str]:
    barriers = [each.case.barrier if (each := panel.cases.get(at)) else at for at in rows]
    repeats = [False, *(one == other for one, other in pairwise(barriers))]
    if any(repeats):
        sheet.note("= is the very same barrier as the row above.")
    names = [each.label if (each := panel.cases.get(at)) else at.label for at in rows]
    names = ["MPI_Barrier" if at.is_mpi_barrier else name for at, name in zip(rows, names)]
    letters = _LETTERS_IN_A_COLUMN if sheet.size else 44
    return [style.wrapped("= " * same + name, letters, 2) for same, name in zip(repeats, names)]


def _draw_references(sheet: Sheet, axes: Axes, panel: _Panel, kind: Kind) -> None:
    width, height = sheet.ems_of(axes)
    on_top = {"transform": axes.get_xaxis_transform(), "size": "small", "color": style.GREY}
    if panel.core_to_core_ns:
        name = axes.text(
            panel.core_to_core_ns, 0.3 / height, f"\N{NO-BREAK SPACE}{CORE_TO_CORE}", **on_top
        )
        sheet.tag(CORE_TO_CORE, axes.axvline(panel.core_to_core_ns, **style.REFERENCE_LINE), name)
    baseline_ns = panel.baseline and panel.baseline.median(kind.figure)
    if not panel.baseline or not baseline_ns:
        return
    axes.axvline(baseline_ns, color="black", linewidth=0.8, zorder=1.5)
    if not kind.has_speed_ups:
        return
    low, high = axes.get_xlim()
    scale = axes.secondary_xaxis("top")
    gains = style.round_values(baseline_ns / high, baseline_ns / low, width / 3.2)
    scale.set_xticks([baseline_ns / each for each in gains], [f"{each:g}x" for each in gains])
    scale.minorticks_off()
    scale.tick_params(labelsize="small", length=2, pad=1)
    words = f"speed-up over {panel.baseline.case.baseline_label}"
    axes.text(0.5, 1 + 1.6 / height, words, transform=axes.transAxes, size="small", ha="center")


def _draw_row(sheet: Sheet, axes: Axes, y: int, panel: _Panel, series: Series) -> list[Artist]:
    row, look = panel.rows[series], panel.look(series)
    look["markersize"] *= sheet.weight
    several = len(row.marked) > 1
    width = 0.7 if several or row.ticks else 1.8
    places = [*row.line, *row.marked]
    marks = {"markevery": slice(2, None), "alpha": 0.6 if several else 1}
    drawn = axes.plot(places, [y] * len(places), linewidth=width, **marks, **look)
    if row.ticks:
        drawn += axes.plot(row.ticks, [y] * len(row.ticks), "|", color=look["color"], markersize=7)
    if panel.cases[series].oversubscribed:
        drawn += axes.plot(row.marked, [y] * len(row.marked), **style.CROSS)
    return list(drawn)


def _draw_panel(sheet: Sheet, axes: Axes, panel: _Panel, rows: list[Series], kind: Kind) -> None:
    width, height = sheet.ems_of(axes)
    axes.set(ylim=(len(rows) + 0.2, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize="small", length=2, pad=2)
    axes.hlines(range(len(rows)), *axes.get_xlim(), color="#e6e6e6", linewidth=0.7, zorder=0.5)
    _draw_references(sheet, axes, panel, kind)
    columns = {"ns": (kind.figure, 1 + 3.6 / width, "")}
    if kind.has_speed_ups:
        columns["gain"] = ("speedup", 1 + 7.2 / width, "x")
    for heading, (_, x, _) in columns.items():
        look = {"size": "small", "color": style.GREY, "ha": "right"}
        axes.text(x, 1 + 0.3 / height, heading, transform=axes.transAxes, **look)

    for y, (series, label) in enumerate(zip(rows, _labels(sheet, panel, rows))):
        stands_out = series in panel.winners or series.is_mpi_barrier
        text = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        if stands_out:
            text |= {"weight": "bold", "color": panel.look(series)["color"]}
        size = "small" if "\n" in label else "medium"
        drawn = [axes.text(-0.4 / width, y, label, size=size, linespacing=0.9, **text)]
        if summary := panel.cases.get(series):
            drawn += _draw_row(sheet, axes, y, panel, series)
            for figure, x, unit in columns.values():
                if value := summary.median(figure):
                    drawn.append(axes.text(x, y, number(value) + unit, size="small", **text))
            reading = f"{summary.label}: {panel.rows[series].reading}"
            for ns in panel.rows[series].marked:
                sheet.reading(series.label, axes, ns, y, reading)
        sheet.tag(series.label, *drawn)


def draw_rows(sheet: Sheet, sets: list[ResultSet], scene: Scene, kind: Kind, unit: str) -> None:
    panels = [panel for each in sets if (panel := _Panel(each, scene, kind)).cases]
    markers = style.explain_markers(series for panel in panels for series in panel.rows)
    sheet.explain(f"A star marks a winner. {kind.explanation} {markers}")
    panels = panels[: sheet.fitting(len(panels), "sets")]
    top = 1.3 + 1.4 * kind.has_speed_ups + 1.6 * (len(sets) > 1)
    rows = _choose_rows(sheet, panels, top + 2.8)
    labels = [label for panel in panels for label in _labels(sheet, panel, rows)]
    pitch = LINE * (1.6 if any("\n" in label for label in labels) else 1.25)
    left, right = (
        0.9 + max(style.width_of(each, bold=True) for each in labels),
        4.1 + 3.6 * kind.has_speed_ups,
    )
    cell = Cell(17 if panels[1:] else 30, pitch * max(len(rows) + 1, 3), left, right, top, 2.8)

    drawn = [panel.rows[each] for panel in panels for each in rows if each in panel.rows]
    values = [ns for row in drawn for ns in (*row.line, *row.marked)]
    values += [panel.core_to_core_ns for panel in panels if panel.core_to_core_ns]
    for axes, panel in zip(sheet.panels(len(panels), cell), panels):
        width, _ = sheet.ems_of(axes)
        axes.set_xlabel(unit, labelpad=2, size="medium" if width > 18 else "small")
        style.fit_axis(axes.xaxis, values, width / 3.4)
        if len(sets) > 1:
            title = style.wrapped(panel.results.label, (width + right) / (1.12 * LETTER), 1)
            axes.set_title(title, loc="left", weight="bold", y=1, pad=(top - 1.3) * sheet.em * 72)
        _draw_panel(sheet, axes, panel, rows, kind)

"""Plots with a row for each barrier in each set."""

import math
from collections.abc import Callable
from itertools import accumulate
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
from barrier_tools.reports.answer import has_a_contest, win_at
from barrier_tools.statistics.summary import ResultSet, Summary

MOST_ROWS = 60
# In ems: the least height of a line of a label, and the room below the rows for their axis.
_LEAST_PITCH = 1.12
_BOTTOM = 3.0
_PERCENTILES = {"p90_ns": "p90", "p99_ns": "p99", "p999_ns": "p99.9"}


class RowContent(NamedTuple):
    """What is drawn in the row of one case."""

    # The times that get a marker, and the ends of the line through them.
    marked: list[float]
    line: tuple[float, float]
    # The text that the page shows for the row.
    reading: str
    ticks: tuple[float, ...] = ()


class RowKind(NamedTuple):
    """One kind of figure with rows: which figure a row stands for, and how it is drawn."""

    figure: str
    content_of: Callable[[Summary], RowContent]
    explanation: str
    has_ratios: bool = False


def _ranked(summary: Summary) -> RowContent:
    """A row of a ranking. Its bar is the speed-up's interval, since the time's own is mostly the
    machine's drift, which says nothing of the order."""
    time, speedup = summary.estimate(), summary.estimate("speedup")
    assert time
    text, bar = time.text(" ns"), (time.median, time.median)
    if speedup:
        text += f", {speedup.text('x')} as fast as {summary.case.baseline_label}"
    if speedup and speedup.interval and speedup.low:
        slowest, fastest = (time.median * speedup.median / end for end in speedup.interval)
        bar = (fastest, slowest)
    return RowContent([time.median], bar, text)


def _compared(summary: Summary) -> RowContent:
    """A row that compares sets. Its bar is the time's own interval: sets share no rounds, so
    between them the drift counts."""
    time = summary.estimate()
    assert time
    return _ranked(summary)._replace(line=time.interval or (time.median, time.median))


def _launches(summary: Summary) -> RowContent:
    """A row that shows the time of each launch."""
    values = sorted(summary.values())
    return RowContent(
        values, (values[0], values[-1]), f"{number(values[0])} to {number(values[-1])} ns"
    )


def _tail(summary: Summary) -> RowContent:
    """A row that runs from the median call, through the percentiles, to the slowest."""
    median = summary.median("p50_ns") or 0
    ticks = {name: summary.median(key) or median for key, name in _PERCENTILES.items()}
    longest = max(summary.values("max_ns"), default=median)
    figures = {"median": median, **ticks, "slowest": longest}
    text = ", ".join(f"{name} {number(ns)}" for name, ns in figures.items())
    return RowContent([median], (median, longest), text + " ns", tuple(ticks.values()))


RANKING = RowKind(
    "median_ns", _ranked, "Bars are 95% intervals of the speed-up, free of shared drift.", True
)
COMPARISON = RowKind("median_ns", _compared, "Bars are 95% intervals of the time.", True)
LAUNCHES = RowKind("median_ns", _launches, "A marker for each launch.")
TAILS = RowKind(
    "p50_ns", _tail, "Single calls, from the median past p90, p99 and p99.9 to the slowest."
)

Cases = dict[Key, Summary]


def _winners(sets: list[ResultSet], scene: Scene) -> set[Key]:
    wins = ((results, win_at(results, scene)) for results in sets if has_a_contest(results, scene))
    return {
        Key(each.case.series, results)
        for results, win in wins
        if win
        for each in win.cases.values()
    }


def _columns(cases: Cases, sets: list[ResultSet], kind: RowKind) -> dict[str, dict[Key, str]]:
    """The figures to the right of the rows, by their headings."""
    columns = {"ns": {key: number(each.median(kind.figure)) for key, each in cases.items()}}
    if kind.has_ratios and any(
        summary.case.baseline != summary.case.name for summary in cases.values()
    ):
        speedups = {key: each.median("speedup") for key, each in cases.items()}
        columns["gain"] = {key: f"{number(ratio)}x" for key, ratio in speedups.items() if ratio}
    if kind.has_ratios and len(sets) > 1:
        changes = {
            key: change_of(sets[0], key.results, each.case.scene, key.series)
            for key, each in cases.items()
        }
        columns["change"] = {
            key: percent(change.ratio) for key, change in changes.items() if change
        }
    return {heading: cells for heading, cells in columns.items() if cells}


def _labels(cases: Cases, letters: float) -> tuple[dict[Key, str], str]:
    """Returns each row's label, and sentences on what all share. A row that has the very same
    barrier as an earlier one names that row, since a reader may hide rows."""
    labels, shared = labels_of(cases)
    firsts: dict[object, str] = {}
    wrapped = {}
    for key, summary in cases.items():
        label = labels[key] + (f" [{summary.fault.status}]" if summary.fault else "")
        first = firsts.setdefault((key.results, summary.case.barrier), label)
        wrapped[key] = style.wrapped(label if first == label else f"{label} = {first}", letters)
    return wrapped, shared


def _that_fit(cases: Cases, scene: Scene, height: float, letters: float) -> Cases:
    """Returns the most wanted cases whose labels fit `height`, in their order."""
    wanted = wanted_first(cases, [scene])
    for most in range(min(len(wanted), MOST_ROWS), 1, -1):
        kept = set(wanted[: whole_barriers(wanted, most)])
        shown = {key: each for key, each in cases.items() if key in kept}
        lines = sum(label.count("\n") + 1 for label in _labels(shown, letters)[0].values())
        if most == 2 or lines * _LEAST_PITCH <= height:
            return shown
    return cases


def _speed_up_ticks(low: float, high: float, width_ems: float) -> dict[float, str]:
    """Returns round speed-ups with their labels, as many as keep apart on a logarithmic scale."""
    for most in range(math.ceil(width_ems / 3.2), 0, -1):
        gains = style.round_values(low, high, most)
        labels = {gain: f"{gain:g}x" for gain in gains}
        # Round values are not evenly spaced, so each pair of neighbours is checked.
        gaps_ems = (
            width_ems * math.log(larger / smaller, high / low)
            - (style.width_of(labels[smaller]) + style.width_of(labels[larger])) / 2
            for smaller, larger in zip(gains, gains[1:])
        )
        if all(gap >= 0.5 for gap in gaps_ems):
            return labels
    return {}


def _draw_speed_up_scale(sheet: Sheet, axes: Axes, baseline: Summary) -> None:
    width, height = sheet.ems_of(axes)
    baseline_ns = baseline.median() or 0
    low, high = axes.get_xlim()
    scale = axes.secondary_xaxis("top")
    labels = _speed_up_ticks(baseline_ns / high, baseline_ns / low, width)
    scale.set_xticks([baseline_ns / gain for gain in labels], list(labels.values()))
    scale.minorticks_off()
    scale.tick_params(length=2, pad=1)
    words = style.wrapped(f"speed-up over {full_name(baseline.case.series)}", 40, 1)
    axes.text(0.5, 1 + 1.8 / height, words, transform=axes.transAxes, ha="center")


def _draw_core_to_core(sheet: Sheet, axes: Axes, ns: float) -> None:
    place = (ns, 0.3 / sheet.ems_of(axes)[1])
    look = {"transform": axes.get_xaxis_transform(), "color": style.GREY}
    name = axes.text(*place, f"\N{NO-BREAK SPACE}{CORE_TO_CORE}", **look)
    sheet.tag(CORE_TO_CORE, axes.axvline(ns, **style.REFERENCE_LINE), name)


def _draw_content(axes: Axes, y: float, content: RowContent, look: dict[str, Any]) -> list[Artist]:
    """Draws one row's line and markers at the height `y`."""
    several = len(content.marked) > 1
    places = [*content.line, *content.marked]
    look = look | {"linewidth": 0.7 if several or content.ticks else 1.8}
    look |= {"markevery": slice(2, None), "alpha": 0.6 if several else 1}
    drawn = axes.plot(places, [y] * len(places), **look)
    if content.ticks:
        heights = [y] * len(content.ticks)
        drawn += axes.plot(content.ticks, heights, "|", color=look["color"], markersize=7)
    return list(drawn)


def _look(sheet: Sheet, key: Key, wins: bool) -> dict[str, Any]:
    """The marker and colour of a row, as arguments for matplotlib."""
    colour = style.RED if wins else "black" if key.series.is_mpi_barrier else style.BLUE
    marker, size = ("*", 10) if wins else ("o", 6)
    return style.marked(key.series, colour) | {"marker": marker, "markersize": size * sheet.weight}


def _explain(sheet: Sheet, sets: list[ResultSet], cases: Cases, columns: list[str]) -> None:
    """Adds notes that say what the figure's columns and marks mean."""
    if "gain" in columns:
        baseline = next(
            summary.case.baseline_label for summary in cases.values() if summary.median("speedup")
        )
        sheet.note(f"The gain is the speed-up over {baseline} in the same launches.")
    if "change" in columns:
        sheet.note(f"The change in time is against {sets[0].label}.")
    if len({(key.results, summary.case.barrier) for key, summary in cases.items()}) < len(cases):
        sheet.note("Names joined by = are the very same barrier at this rank count.")
    sheet.note(style.explain_markers(key.series for key in cases))


def _cases_of(sets: list[ResultSet], scene: Scene, kind: RowKind) -> Cases:
    """Returns the cases in the order of the first set, with each barrier's sets together."""
    found = {
        Key(summary.case.series, results): summary
        for results in sets
        for summary in results.with_baseline(scene)
    }
    order = list(dict.fromkeys(key.series for key in found))
    keys = sorted(found, key=lambda key: order.index(key.series))
    return {key: found[key] for key in keys if found[key].values(kind.figure)}


def _column_width(heading: str, cells: dict[Key, str]) -> float:
    widest_cell = max(style.width_of(text, bold=True) for text in cells.values())
    return 0.6 + max(widest_cell, style.width_of(heading))


class _Rows:
    """The rows of one figure, each with a label to its left and figures to its right."""

    def __init__(
        self, cases: Cases, sets: list[ResultSet], scene: Scene, kind: RowKind, letters: float
    ) -> None:
        self._cases = cases
        self._labels, self.shared_by_labels = _labels(cases, letters)
        self._names, _ = labels_of(cases, is_short=False)
        self._content = {key: kind.content_of(summary) for key, summary in cases.items()}
        self.columns = _columns(cases, sets, kind)
        self.winners = _winners(sets, scene)
        self._bold = self.winners | {key for key in cases if key.series.is_mpi_barrier}
        self._widths = [_column_width(heading, cells) for heading, cells in self.columns.items()]

    @property
    def lines_of_text(self) -> int:
        return sum(label.count("\n") + 1 for label in self._labels.values())

    @property
    def margins(self) -> tuple[float, float]:
        """The room in ems for the labels to the left, and for the columns to the right."""
        widest = max(style.width_of(text, key in self._bold) for key, text in self._labels.items())
        return 0.8 + widest, sum(self._widths) + 0.4

    @property
    def times_ns(self) -> list[float]:
        return [ns for each in self._content.values() for ns in (*each.line, *each.marked)]

    def draw(self, sheet: Sheet, axes: Axes) -> None:
        width, height = sheet.ems_of(axes)
        right_edges = [1 + ems / width for ems in accumulate(self._widths)]
        look = {"transform": axes.transAxes, "color": style.GREY, "ha": "right"}
        for heading, x in zip(self.columns, right_edges):
            axes.text(x, 1 + 0.3 / height, heading, **look)
        lines_above = 0
        for key, label in self._labels.items():
            lines = label.count("\n") + 1
            self._draw_row(sheet, axes, key, lines_above + lines / 2, right_edges)
            lines_above += lines

    def _draw_row(
        self, sheet: Sheet, axes: Axes, key: Key, y: float, right_edges: list[float]
    ) -> None:
        name, content = self._names[key], self._content[key]
        look = _look(sheet, key, key in self.winners)
        text = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        if key in self._bold:
            text |= {"weight": "bold", "color": look["color"]}
        axes.axhline(y, color="#e6e6e6", linewidth=0.7, zorder=0.5)
        left = -0.4 / sheet.ems_of(axes)[0]
        drawn = [axes.text(left, y, self._labels[key], linespacing=1, **text)]
        for x, cells in zip(right_edges, self.columns.values()):
            if key in cells:
                drawn.append(axes.text(x, y, cells[key], **text))
        drawn += _draw_content(axes, y, content, look)
        if self._cases[key].oversubscribed:
            drawn += axes.plot(content.marked, [y] * len(content.marked), **style.CROSS)
        sheet.tag(name, *drawn)
        for ns in content.marked:
            sheet.reading(name, axes, ns, y, f"{name}: {content.reading}")


def draw_rows(sheet: Sheet, sets: list[ResultSet], scene: Scene, kind: RowKind, unit: str) -> None:
    """Draws a row for each case. The baseline and the core-to-core latency belong to one set, so
    they get lines of their own only if there is just one."""
    is_one_set = len(sets) == 1
    baseline = sets[0].baseline(scene) if is_one_set else None
    core_to_core_ns = sets[0].core_to_core_ns(scene) if is_one_set and not scene.has_work else None
    has_scale = bool(kind.has_ratios and baseline)
    # The room in ems for the scale above the rows, and for the latency's name below them.
    top, foot = 3.0 if has_scale else 1.4, 1.3 if core_to_core_ns else 0.2

    room_across, room_down = sheet.room()
    letters = min(0.75 * room_across, 44)
    every = _cases_of(sets, scene, kind)
    cases = _that_fit(every, scene, room_down - top - foot - _BOTTOM, letters)
    rows = _Rows(cases, sets, scene, kind, letters)

    sheet.note(kind.explanation)
    sheet.note("A star marks the winner of its set." if rows.winners else "")
    _explain(sheet, sets, cases, list(rows.columns))
    sheet.note(rows.shared_by_labels)
    if hidden := {key.series for key in every} - {key.series for key in cases}:
        sheet.note(f"{counted(len(hidden), 'more barrier')} not shown; choose with -a.")

    natural_height = 1.6 * max(rows.lines_of_text + foot, 3)
    (axes,) = sheet.panels(1, Cell(32, natural_height, *rows.margins, top, _BOTTOM))
    width, height = sheet.ems_of(axes)
    times = rows.times_ns + ([core_to_core_ns] if core_to_core_ns else [])
    axes.set_xlabel(unit, labelpad=2)
    style.fit_axis(axes.xaxis, times, width / (2.2 + style.width_of(f"{max(times):,.0f}")))
    axes.set(ylim=(rows.lines_of_text * height / (height - foot), -0.1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(length=2, pad=2)

    if core_to_core_ns:
        _draw_core_to_core(sheet, axes, core_to_core_ns)
    if baseline and (baseline_ns := baseline.median(kind.figure)):
        axes.axvline(baseline_ns, foot / height, color="black", linewidth=0.8, zorder=1.5)
    if baseline and has_scale:
        _draw_speed_up_scale(sheet, axes, baseline)
    rows.draw(sheet, axes)

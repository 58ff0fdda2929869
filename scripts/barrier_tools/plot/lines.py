"""Draws lines that carry their names. Every plot of time against something is made of these."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from barrier_tools.cli import counted, listed
from barrier_tools.files.results import Interval, Scene
from barrier_tools.plot import style
from barrier_tools.plot.choice import wanted_first, whole_barriers
from barrier_tools.plot.names import Key, labels_of
from barrier_tools.plot.sheet import LETTER, Cell, Sheet
from barrier_tools.statistics.estimates import Estimate
from barrier_tools.statistics.summary import Summary

MOST_LINES = 17
CORE_TO_CORE = "core-to-core latency"
# From one line of the names to the next, in ems.
_PITCH = 1.15


class Point(NamedTuple):
    x: float
    y: float
    # The point's place on the horizontal axis in words, such as "8 ranks".
    place: str
    interval: Interval | None = None
    oversubscribed: bool = False
    marker: str = ""


def point_of(x: float, place: str, summary: Summary, figure: str = "median_ns") -> Point:
    estimate = summary.estimate(figure)
    assert estimate
    return Point(x, estimate.median, place, estimate.interval, summary.oversubscribed)


@dataclass
class Line:
    """One barrier's measured and predicted points."""

    # The key is None for the line of the core-to-core latency.
    key: Key | None
    measured: list[Point] = field(default_factory=list)
    predicted: list[Point] = field(default_factory=list)
    # The stretches of the horizontal axis in which this barrier wins.
    wins: list[Interval] = field(default_factory=list)
    remark: str = ""
    # True for a horizontal line, to compare the others with.
    is_level: bool = False

    @property
    def points(self) -> list[Point]:
        return self.measured + self.predicted


class Panel(NamedTuple):
    """One pair of axes in a figure."""

    title: str
    # The most wanted line comes first.
    lines: list[Line]
    # Draws what else belongs on the panel, once its limits are set.
    decorate: Callable[[Axes], None] = lambda _: None


class HorizontalAxis(NamedTuple):
    # The label is empty if each tick is a name.
    label: str
    ticks: dict[float, str]
    # The arguments of matplotlib's set_xscale.
    scale: dict[str, Any]
    # The room in ems for what `decorate` writes above a panel.
    above: float = 0
    slanted: bool = False


def spread(wanted: Sequence[float], sizes: Sequence[float], room: float) -> list[float]:
    """Places labels of these `sizes` within `room`, in order and without overlap, each as near to
    its `wanted` place as can be. Returns their middles."""
    blocks: list[list[int]] = []

    def start(block: list[int]) -> float:
        size = sum(sizes[each] for each in block)
        return max(min(sum(wanted[each] for each in block) / len(block) - size / 2, room - size), 0)

    def end(block: list[int]) -> float:
        return start(block) + sum(sizes[each] for each in block)

    for index in sorted(range(len(wanted)), key=wanted.__getitem__):
        blocks.append([index])
        while len(blocks) > 1 and end(blocks[-2]) > start(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    middles = [0.0] * len(wanted)
    for block in blocks:
        edge = start(block)
        for index in block:
            middles[index], edge = edge + sizes[index] / 2, edge + sizes[index]
    return middles


def _keys(lines: list[Line]) -> list[Key]:
    return [line.key for line in lines if line.key]


def _full_names(lines: list[Line]) -> list[str]:
    labels, _ = labels_of(_keys(lines), is_short=False)
    return [labels[line.key] if line.key else CORE_TO_CORE for line in lines]


def _names(lines: list[Line], letters: float) -> list[str]:
    """The lines' labels, wrapped to a width of so many letters."""
    labels, _ = labels_of(_keys(lines))
    names = (labels[line.key] + line.remark if line.key else CORE_TO_CORE for line in lines)
    return [style.wrapped(name, letters) for name in names]


def _height_of(name: str) -> float:
    """The height of a label, in ems."""
    return (name.count("\n") + 1) * _PITCH


def _spacing(points: list[Point]) -> float | None:
    """With many points, markers stand at a distance along the line."""
    return 0.12 if len(points) > 16 else None


def _spaced(points: list[Point]) -> list[Point]:
    """Thins many points to two for each doubling, or their marks would hide each other."""
    if len(points) <= 16:
        return points
    return list({round(2 * math.log2(max(each.x, 1))): each for each in points}.values())


def _draw_line(sheet: Sheet, axes: Axes, line: Line, name: str, look: dict[str, Any]) -> None:
    joined = [each for each in line.measured if not each.oversubscribed]
    apart = [each for each in line.measured if each.oversubscribed]

    def plot(points: Sequence[Point], **changes: Any) -> None:
        if points:
            places = [each.x for each in points], [each.y for each in points]
            sheet.tag(name, *axes.plot(*places, **(look | changes)))

    plot(joined, markevery=_spacing(joined))
    for first, last in line.wins:
        won = [each for each in joined if first <= each.x <= last]
        larger = {"linewidth": 2.3 * look["linewidth"], "markersize": 1.35 * look["markersize"]}
        plot(won, markevery=_spacing(won), **larger)
    if bars := [(each.x, *each.interval) for each in _spaced(joined) if each.interval]:
        thin = {"color": look["color"], "alpha": 0.5, "linewidth": 0.8 * sheet.weight}
        sheet.tag(name, axes.vlines(*zip(*bars), **thin))
    apart = _spaced(apart)
    plot(apart, linestyle="")
    if apart and line.key:
        sheet.tag(
            name,
            *axes.plot([point.x for point in apart], [point.y for point in apart], **style.CROSS),
        )
    for point in (each for each in line.measured if each.marker):
        plot([point], marker=point.marker, markersize=6, linestyle="", clip_on=False)
    if line.predicted:
        bridge = [each for each in joined[-1:] if each.x < line.predicted[0].x]
        lone = len(bridge + line.predicted) == 1
        dashes = {"linestyle": (0, (4, 2))} if line.key else {}
        # Beside measurements, a marker would pass for one.
        marker = look["marker"] if not line.measured else "_" if lone else ""
        plot(bridge + line.predicted, marker=marker, markevery=_spacing(line.predicted), **dashes)

    for points, kind in ((line.measured, ""), (line.predicted, "predicted ")):
        for point in points:
            text = f"{name}, {point.place}: {kind}{Estimate(point.y, point.interval).text(' ns')}"
            sheet.reading(name, axes, point.x, point.y, text)


def _looks(sheet: Sheet, lines: list[Line]) -> list[dict[str, Any]]:
    """Returns each line's style. The marker tells the barrier. So does the colour, unless it must
    tell the set."""
    keys = _keys(lines)
    by_set = dict(
        zip(dict.fromkeys(key.results for key in keys), zip(style.MARKERS, style.SET_COLOURS))
    )
    barriers = list(dict.fromkeys(key.series for key in keys))
    colours = style.colours_for(barriers)

    def look_of(line: Line) -> dict[str, Any]:
        if line.key is None:
            return style.REFERENCE_LINE | {"marker": "_" if len(line.points) == 1 else ""}
        series, results = line.key
        marker, colour = by_set[results]
        look = style.marked(series, colour if len(by_set) > 1 else colours[series])
        if len(by_set) > 1 and len(barriers) == 1:
            look |= {"marker": marker, "markersize": 5}
        alike = [
            barrier
            for barrier in barriers
            if (barrier.algorithm, barrier.transport) == (series.algorithm, series.transport)
        ]
        if variant := alike.index(series):
            look |= {"marker": style.MARKERS[variant % len(style.MARKERS)], "markersize": 5}
        look |= {"linestyle": "-", "linewidth": 1.4 * sheet.weight, "zorder": 3 if line.wins else 2}
        look["markersize"] *= sheet.weight
        if line.is_level:
            return look | {"marker": "", "linestyle": "-."}
        return look | ({"marker": ""} if any(each.marker for each in line.measured) else {})

    return list(map(look_of, lines))


def _draw_panel(sheet: Sheet, axes: Axes, lines: list[Line], names: list[str]) -> None:
    """Draws the lines and their names. A name stands in the margin, or at the line's end if that
    leaves room."""
    width, height = sheet.ems_of(axes)
    to_shares = axes.transData + axes.transAxes.inverted()
    ends = [to_shares.transform(max(each[:2] for each in line.points)) for line in lines]
    columns: dict[float, list[int]] = defaultdict(list)
    for index, (x, _) in enumerate(ends):
        has_room = (1 - x) * width > 2 + style.width_of(names[index], bool(lines[index].wins))
        columns[x if has_room else 1].append(index)
    looks, full_names = _looks(sheet, lines), _full_names(lines)
    for column, members in columns.items():
        sizes = [_height_of(names[index]) for index in members]
        middles = spread([ends[index][1] * height for index in members], sizes, height)
        for index, middle in zip(members, middles):
            (x, y), look = ends[index], looks[index]
            _draw_line(sheet, axes, lines[index], full_names[index], look)
            outside = {"transform": axes.transAxes, "clip_on": False}
            thin = {"color": "#bbbbbb", "linestyle": "-", "linewidth": 0.5, "zorder": 1.6}
            key = {"markevery": [2] if column == 1 else [], "markeredgecolor": look["color"]}
            path = [x, column, column + 1.1 / width], [y, y, middle / height]
            leader = axes.plot(*path, **(look | outside | thin | key))
            text = {"color": look["color"], "va": "center", "linespacing": 1}
            text["weight"] = "bold" if lines[index].wins else None
            if column < 1:
                text["bbox"] = {"facecolor": "white", "linewidth": 0, "alpha": 0.8, "pad": 1}
            place = column + (1.8 if column == 1 else 1.2) / width, middle / height
            sheet.tag(
                full_names[index], *leader, axes.text(*place, names[index], **text, **outside)
            )


def _within_limits(
    sheet: Sheet, panels: list[Panel], letters: float, margins: float
) -> list[Panel]:
    """Cuts each panel down to the lines whose names it has room for."""
    height = sheet.room()[1] / math.ceil(len(panels) / sheet.columns_for(len(panels))) - margins
    kept = []
    left_out: dict[str, None] = {}
    for panel in panels:
        for most in range(MOST_LINES, 2, -1):
            lines = panel.lines[: whole_barriers([line.key for line in panel.lines], most)]
            if sum(map(_height_of, _names(lines, letters))) <= height:
                break
        kept.append(panel._replace(lines=lines))
        lost = (key.series.label for key in _keys(panel.lines[len(lines) :]))
        left_out |= dict.fromkeys(style.wrapped(name, 40, 1) for name in lost)
    if left_out:
        sheet.note(f"Left out: {listed(list(left_out), 4)}. Choose with -a.")
    return kept


def _set_axes(sheet: Sheet, axes: Axes, x_axis: HorizontalAxis, points: list[Point]) -> None:
    width, height = sheet.ems_of(axes)
    axes.set_xscale(**x_axis.scale)
    axes.plot([each.x for each in points], [each.y for each in points], visible=False)
    axes.margins(x=0.03 if x_axis.label else 0.08)
    axes.set_xlim(axes.get_xlim())
    axes.lines[-1].remove()
    ends = [value for each in points for value in (each.y, *(each.interval or ()))]
    style.fit_axis(axes.yaxis, ends, height / 2.2)
    longest = max(map(style.width_of, x_axis.ticks.values())) + 0.5
    step = math.ceil(len(x_axis.ticks) * longest / width)
    ticks = list(x_axis.ticks)[:: -step if x_axis.label else 1]
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if x_axis.slanted else {}
    axes.set_xticks(ticks, [x_axis.ticks[each] for each in ticks], **slant)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.tick_params(length=2, pad=2)
    axes.grid(True, axis="y")


def draw_lines(sheet: Sheet, panels: list[Panel], x_axis: HorizontalAxis, unit: str) -> None:
    """Draws a figure of lines. All its panels have the same scales."""
    panels = [each._replace(lines=[line for line in each.lines if line.points]) for each in panels]
    panels = [each for each in panels if each.lines]
    panels = panels[: sheet.fitting(len(panels), "panels")]
    top = 0.4 + x_axis.above + (1.5 if any(each.title for each in panels) else 0)
    longest = max(map(style.width_of, x_axis.ticks.values()))
    bottom = 1.6 + 0.6 * longest if x_axis.slanted else 3.0 if x_axis.label else 1.7
    alone = len(panels) == 1 and not sheet.size
    letters = 34 if alone else min(24, 0.75 * sheet.room()[0])
    sheet.note(style.explain_markers(key.series for each in panels for key in _keys(each.lines)))
    if any(
        point.oversubscribed for each in panels for line in each.lines for point in line.measured
    ):
        sheet.note("Crossed points had more ranks than CPUs, and show the scheduler.")
    panels = _within_limits(sheet, panels, letters, top + bottom)
    names = [_names(each.lines, letters) for each in panels]
    if len(panels) == 1:
        sheet.note(labels_of(_keys(panels[0].lines))[1])
    points = [point for each in panels for line in each.lines for point in line.points]

    tallest = max(sum(map(_height_of, each)) for each in names)
    size = (38, 28) if alone else (21, 17)
    highest = min(2 * max(each.y for each in points), 1e5)
    left = 2.2 + style.width_of(f"{highest:,.0f}")
    right = 2.2 + max(
        style.width_of(name, bool(line.wins))
        for panel, own in zip(panels, names)
        for line, name in zip(panel.lines, own)
    )
    cell = Cell(size[0], max(size[1], tallest), left, right, top, bottom)
    for axes, panel, own in zip(sheet.panels(len(panels), cell), panels, names):
        axes.set_xlabel(x_axis.label, labelpad=2)
        axes.set_ylabel(unit, labelpad=2)
        _set_axes(sheet, axes, x_axis, points)
        if panel.title:
            letters_in_title = (sheet.ems_of(axes)[0] + right) / (1.12 * LETTER)
            pad = (0.5 + x_axis.above) * sheet.em * 72
            title = style.wrapped(panel.title, letters_in_title, 1)
            axes.set_title(title, loc="left", weight="bold", y=1, pad=pad)
        panel.decorate(axes)
        _draw_panel(sheet, axes, panel.lines, own)


def chosen_lines(
    sheet: Sheet, lines: dict[Key, Line], scenes: list[Scene], shows_all: bool
) -> list[Line]:
    """Returns the lines that are most wanted, or all if the figure `shows_all`."""
    chosen = wanted_first(lines, scenes, shows_all)
    if others := {key.series for key in lines} - {key.series for key in chosen}:
        sheet.note(f"{counted(len(others), 'other barrier')} not shown; choose with -a.")
    return [lines[key] for key in chosen]


def mark_above(sheet: Sheet, axes: Axes, marks: dict[float, str]) -> None:
    """Draws a vertical line for each mark, with its two lines of text above the panel."""
    width, _ = sheet.ems_of(axes)
    to_shares = axes.transData + axes.transAxes.inverted()
    wanted = [to_shares.transform((x, 1))[0] * width for x in marks]
    sizes = [style.width_of(text) + 0.5 for text in marks.values()]
    look = {"color": style.GREY, "ha": "center", "va": "bottom", "linespacing": 1}
    for (x, text), middle in zip(marks.items(), spread(wanted, sizes, width + 6)):
        axes.axvline(x, color="#9a9a9a", linewidth=0.7, zorder=1)
        axes.text(middle / width, 1.005, text, transform=axes.transAxes, **look)

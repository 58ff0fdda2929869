"""Draws lines that carry their names. Every plot of time against something is made of these."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from barrier_tools.cli import listed
from barrier_tools.estimates import Estimate
from barrier_tools.plot import style
from barrier_tools.plot.sheet import LETTER, LINE, SMALL, Cell, Sheet
from barrier_tools.results import Interval, Series
from barrier_tools.summary import Summary

MOST_LINES = 12
CORE_TO_CORE = "core-to-core latency"
_NAME_SCALE = 0.9


class Point(NamedTuple):
    x: float
    y: float
    # Where it is, in words.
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
    # None for the core-to-core latency.
    series: Series | None
    measured: list[Point] = field(default_factory=list)
    predicted: list[Point] = field(default_factory=list)
    # The stretches of the horizontal axis in which it wins.
    wins: list[Interval] = field(default_factory=list)
    remark: str = ""

    @property
    def points(self) -> list[Point]:
        return self.measured + self.predicted


class Panel(NamedTuple):
    title: str
    # The most wanted first.
    lines: list[Line]
    # Draws what else belongs on it, once its limits are set.
    decorate: Callable[[Axes], None] = lambda _: None


class Across(NamedTuple):
    """The horizontal axis."""

    # None is needed where each tick is a name.
    label: str
    ticks: dict[float, str]
    scale: dict[str, Any]
    # In ems, for what `decorate` writes above a panel.
    above: float = 0
    slanted: bool = False


def spread(wanted: Sequence[float], sizes: Sequence[float], room: float) -> list[float]:
    """Middles for things of these sizes, near those that are wanted, in order and apart."""
    blocks: list[list[int]] = []

    def start(block: list[int]) -> float:
        size = sum(sizes[each] for each in block)
        return max(min(sum(wanted[each] for each in block) / len(block) - size / 2, room - size), 0)

    for index in sorted(range(len(wanted)), key=wanted.__getitem__):
        blocks.append([index])
        while blocks[1:] and start(blocks[-2]) + sum(sizes[i] for i in blocks[-2]) > start(
            blocks[-1]
        ):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    middles = [0.0] * len(wanted)
    for block in blocks:
        edge = start(block)
        for index in block:
            middles[index], edge = edge + sizes[index] / 2, edge + sizes[index]
    return middles


def _full_name(line: Line) -> str:
    if line.series is None:
        return CORE_TO_CORE
    return "MPI_Barrier" if line.series.is_mpi_barrier else line.series.label


def _height_of(name: str) -> float:
    return (name.count("\n") + 1) * LINE * _NAME_SCALE


def _names(panel: Panel, letters: float) -> list[str]:
    """Without the transport if all run over shared memory."""
    series = [line.series for line in panel.lines if line.series and not line.series.is_mpi_barrier]
    one_transport = len({each.transport for each in series}) == 1
    names = []
    for line in panel.lines:
        name = _full_name(line) + line.remark
        if line.series and one_transport and line.series.transport == "shm":
            name = name.replace(line.series.name, line.series.choice)
        names.append(style.wrapped(name, letters))
    return names


def _spacing(points: list[Point]) -> float | None:
    """With many points, markers stand at a distance along the line."""
    return 0.12 if len(points) > 16 else None


def _spaced(points: list[Point]) -> list[Point]:
    """Of many, two for each doubling, or their marks would hide each other."""
    if len(points) <= 16:
        return points
    return list({round(2 * math.log2(max(each.x, 1))): each for each in points}.values())


def _draw_line(sheet: Sheet, axes: Axes, line: Line, look: dict[str, Any]) -> None:
    name = _full_name(line)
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
    if apart and line.series:
        sheet.tag(name, *axes.plot([at.x for at in apart], [at.y for at in apart], **style.CROSS))
    for point in (each for each in line.measured if each.marker):
        plot([point], marker=point.marker, markersize=6, linestyle="")
    if line.predicted:
        bridge = [each for each in joined[-1:] if each.x < line.predicted[0].x]
        lone = len(bridge + line.predicted) == 1
        dashes = {"linestyle": (0, (4, 2))} if line.series else {}
        # Beside measurements, a marker would pass for one.
        marker = look["marker"] if not line.measured else "_" if lone else ""
        plot(bridge + line.predicted, marker=marker, markevery=_spacing(line.predicted), **dashes)

    for points, kind in ((line.measured, ""), (line.predicted, "predicted ")):
        for point in points:
            text = f"{name}, {point.place}: {kind}{Estimate(point.y, point.interval).text(' ns')}"
            sheet.reading(name, axes, point.x, point.y, text)


def _look(sheet: Sheet, line: Line, colours: dict[Series, str]) -> dict[str, Any]:
    if line.series is None:
        return style.REFERENCE_LINE | {"marker": "_" if len(line.points) == 1 else ""}
    look = style.marked(line.series, colours[line.series]) | {"linestyle": "-"}
    look |= {"linewidth": 1.4 * sheet.weight, "zorder": 2 + bool(line.wins)}
    look["markersize"] *= sheet.weight
    return look | ({"marker": ""} if any(each.marker for each in line.measured) else {})


def _draw_panel(sheet: Sheet, axes: Axes, panel: Panel, names: list[str]) -> None:
    """A name stands in the margin; or if its line ends early, right there."""
    colours = style.colours_for(line.series for line in panel.lines if line.series)
    width, height = sheet.ems_of(axes)
    to_shares = axes.transData + axes.transAxes.inverted()
    columns: dict[float, list[tuple[Line, str, float, float]]] = defaultdict(list)
    for line, name in zip(panel.lines, names):
        x, y = to_shares.transform(max(each[:2] for each in line.points))
        has_room = (1 - x) * width > 2 + _NAME_SCALE * style.width_of(name, bool(line.wins))
        columns[x if has_room else 1].append((line, name, x, y))
    for column, ends in columns.items():
        sizes = [_height_of(name) for _, name, _, _ in ends]
        middles = spread([y * height for *_, y in ends], sizes, height)
        for (line, name, x, y), middle in zip(ends, middles):
            look = _look(sheet, line, colours)
            _draw_line(sheet, axes, line, look)
            outside = {"transform": axes.transAxes, "clip_on": False}
            thin = {"color": "#bbbbbb", "linestyle": "-", "linewidth": 0.5, "zorder": 1.6}
            key = {"markevery": [2] if column == 1 else [], "markeredgecolor": look["color"]}
            path = [x, column, column + 1.1 / width], [y, y, middle / height]
            leader = axes.plot(*path, **(look | outside | thin | key))
            text = {"color": look["color"], "size": _NAME_SCALE * sheet.em * 72, "va": "center"}
            if column < 1:
                text["bbox"] = {"facecolor": "white", "linewidth": 0, "alpha": 0.8, "pad": 1}
            place = column + (1.8 if column == 1 else 1.2) / width, middle / height
            label = axes.text(*place, name, weight="bold" if line.wins else None, **text, **outside)
            sheet.tag(_full_name(line), *leader, label)


def _within_limits(sheet: Sheet, panels: list[Panel], letters: int, margins: float) -> list[Panel]:
    """Under --size, each keeps the lines whose names it has room for."""
    height = math.inf
    if room := sheet.room():
        height = room[1] / math.ceil(len(panels) / sheet.columns_for(len(panels))) - margins
    kept = []
    left_out: dict[str, None] = {}
    for panel in panels:
        heights = accumulate(map(_height_of, _names(panel, letters)))
        most = min(max(sum(each <= height for each in heights), 3), MOST_LINES)
        kept.append(panel._replace(lines=panel.lines[:most]))
        left_out |= dict.fromkeys(style.wrapped(_full_name(at), 40, 1) for at in panel.lines[most:])
    if left_out:
        sheet.note(f"Left out: {listed(list(left_out), 2 if room else 4)}. Choose with -a.")
    return kept


def _set_axes(sheet: Sheet, axes: Axes, across: Across, points: list[Point]) -> None:
    width, height = sheet.ems_of(axes)
    axes.set_xscale(**across.scale)
    axes.plot([each.x for each in points], [each.y for each in points], visible=False)
    axes.margins(x=0.03 if across.label else 0.08)
    axes.set_xlim(axes.get_xlim())
    axes.lines[-1].remove()
    ends = [value for each in points for value in (each.y, *(each.interval or ()))]
    style.fit_axis(axes.yaxis, ends, height / 2.2)
    longest = max(map(style.width_of, across.ticks.values())) + 0.5
    step = math.ceil(len(across.ticks) * longest / width)
    ticks = list(across.ticks)[:: -step if across.label else 1]
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if across.slanted else {}
    axes.set_xticks(ticks, [across.ticks[each] for each in ticks], **slant)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.tick_params(labelsize=_NAME_SCALE * sheet.em * 72, length=2, pad=2)
    axes.grid(True, axis="y")


def draw_lines(sheet: Sheet, panels: list[Panel], across: Across, unit: str, what: str) -> None:
    """All panels have the same scales. They are `what`, as in "sets"."""
    panels = [each._replace(lines=[at for at in each.lines if at.points]) for each in panels]
    panels = [each for each in panels if each.lines]
    panels = panels[: sheet.fitting(len(panels), what)]
    top = 0.4 + across.above + 1.5 * any(each.title for each in panels)
    longest = max(map(style.width_of, across.ticks.values()))
    bottom = 1.4 + 0.55 * longest if across.slanted else 1.6 + 1.3 * bool(across.label)
    alone = len(panels) == 1 and not sheet.size
    letters = 34 if alone else 24
    sheet.explain(
        style.explain_markers(at.series for each in panels for at in each.lines if at.series)
    )
    if any(at.oversubscribed for each in panels for line in each.lines for at in line.measured):
        sheet.note("Crossed points had more ranks than CPUs, and show the scheduler.")
    panels = _within_limits(sheet, panels, letters, top + bottom)
    names = [_names(each, letters) for each in panels]
    points = [point for each in panels for line in each.lines for point in line.points]

    tallest = max(sum(map(_height_of, each)) for each in names)
    size = (38, 28) if alone else (21, 17)
    highest = min(2 * max(each.y for each in points), 1e5)
    left = 2.2 + _NAME_SCALE * style.width_of(f"{highest:,.0f}")
    right = 2.4 + _NAME_SCALE * max(
        style.width_of(name, bool(line.wins))
        for panel, own in zip(panels, names)
        for line, name in zip(panel.lines, own)
    )
    cell = Cell(size[0], max(size[1], tallest), left, right, top, bottom)
    for axes, panel, own in zip(sheet.panels(len(panels), cell), panels, names):
        axes.set_xlabel(across.label, labelpad=2)
        axes.set_ylabel(unit, labelpad=2, size="medium" if sheet.ems_of(axes)[1] > 20 else "small")
        _set_axes(sheet, axes, across, points)
        if panel.title:
            letters_in_title = (sheet.ems_of(axes)[0] + right) / (1.12 * LETTER)
            pad = (0.5 + across.above) * sheet.em * 72
            title = style.wrapped(panel.title, letters_in_title, 1)
            axes.set_title(title, loc="left", weight="bold", y=1, pad=pad)
        panel.decorate(axes)
        _draw_panel(sheet, axes, panel, own)


def mark_above(sheet: Sheet, axes: Axes, marks: dict[float, str]) -> None:
    """Vertical lines, named above the panel in two lines of small text."""
    width, _ = sheet.ems_of(axes)
    to_shares = axes.transData + axes.transAxes.inverted()
    wanted = [to_shares.transform((x, 1))[0] * width for x in marks]
    sizes = [style.width_of(text) * SMALL + 0.5 for text in marks.values()]
    look = {"size": "small", "color": style.GREY, "ha": "center", "va": "bottom", "linespacing": 1}
    for (x, text), middle in zip(marks.items(), spread(wanted, sizes, width + 6)):
        axes.axvline(x, color="#9a9a9a", linewidth=0.7, zorder=1)
        axes.text(middle / width, 1.005, text, transform=axes.transAxes, **look)

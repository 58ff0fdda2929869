"""A map of latencies, with the machine's levels outlined."""

import numpy
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from barrier_tools.files.maps import NodeMap, Tables
from barrier_tools.files.predictions import nested_order
from barrier_tools.plot import style
from barrier_tools.plot.sheet import Sheet

_OUTLINES = [("#ffffff", 0.7), ("#D55E00", 1.2), ("#000000", 1.8)]
_MOST_CPUS_WITH_FIGURES = 10


def _outline_levels(axes: Axes, node: NodeMap, place: dict[int, int]) -> list[Patch]:
    """Outlines the three outermost levels that divide the CPUs, or else the one that holds them
    all. Returns their keys for the legend."""
    levels = [level for level in node.levels if len(level.groups) > 1] or node.levels
    keys = []
    for level, (colour, width) in zip(levels[::-1], _OUTLINES[::-1]):
        look = {"fill": False, "edgecolor": colour, "linewidth": width, "clip_on": False}
        for group in level.groups:
            corner = min(place.get(cpu, 0) for cpu in group) - 0.5
            axes.add_patch(
                Rectangle((corner, corner), len(group), len(group), zorder=2 + width, **look)
            )
        keys.append(Patch(label=style.wrapped(level.name, 20), **look))
    return keys


def heat_map(sheet: Sheet, node: NodeMap, tables: Tables) -> None:
    """Draws the time between each pair of CPUs, with a panel for each table."""
    if node.remark:
        sheet.note(f"Caution: {node.remark}.")
    shown = list(tables.items())[: sheet.fitting(len(tables), "tables")]
    figure = sheet.free(1 + 5 * len(shown), 4.8, legend=bool(node.levels))
    keys = []
    for axes, (what, table) in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown):
        cpus = nested_order(numpy.isfinite(table).any(axis=0).nonzero()[0].tolist(), node.levels)
        place = {cpu: index for index, cpu in enumerate(cpus)}
        cells = table[numpy.ix_(cpus, cpus)]
        image = axes.imshow(cells, vmin=0, interpolation="nearest", cmap="viridis")
        figure.colorbar(image, ax=axes, shrink=0.8, label="one way (ns)")
        if sheet.room()[0] / len(shown) > 5 * len(cpus) and len(cpus) <= _MOST_CPUS_WITH_FIGURES:
            for (row, column), ns in numpy.ndenumerate(cells):
                colour = "black" if image.norm(ns) > 0.6 else "white"
                text = f"{ns:.0f}" if numpy.isfinite(ns) else ""
                axes.text(column, row, text, ha="center", va="center", color=colour)
        ticks = range(0, len(cpus), max(1, len(cpus) // 8))
        axes.set_xticks(ticks, [str(cpus[tick]) for tick in ticks])
        axes.set_yticks(ticks, [str(cpus[tick]) for tick in ticks])
        axes.set(title=what, xlabel="CPU", ylabel="CPU")
        keys = _outline_levels(axes, node, place)
    if keys:
        sheet.legend({key.get_label(): key for key in keys}, frameon=True, facecolor="#bbbbbb")

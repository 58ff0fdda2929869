"""A program's sweep: a row for each set, and a marker for each launch."""

import statistics

from barrier_tools.cli import number
from barrier_tools.plot import style
from barrier_tools.plot.sheet import Sheet
from barrier_tools.statistics.summary import ResultSet


def program_launches(sheet: Sheet, sides: list[ResultSet]) -> None:
    sheet.note("A marker for each launch, and a bar at their geometric mean.")
    axes = sheet.free(7, 1.2 + 0.45 * len(sides)).subplots()
    names = []
    for row, side in enumerate(sides):
        (summary,) = side.by_name.values()
        failed = sum(case.faulty for case in summary.cases)
        names.append(style.wrapped(side.label, 30) + (f"\n({failed} failed)" if failed else ""))
        if not (values := summary.values()):
            continue
        # Launches are staggered in the order of their turns, so that equal ones stay visible.
        heights = [row + 0.3 * (turn / len(values) - 0.5) for turn in range(len(values))]
        colour, mean = style.BLUE if row else "black", statistics.geometric_mean(values)
        drawn = axes.plot(values, heights, "o", color=colour, alpha=0.5, markersize=5)
        drawn += axes.plot([mean] * 2, [row - 0.25, row + 0.25], color=style.RED, linewidth=2)
        label = axes.text(mean, row - 0.31, number(mean), ha="center", color=style.RED)
        sheet.tag(side.label, *drawn, label)
        for value, height in zip(values, heights):
            sheet.reading(side.label, axes, value, height, f"{side.label}: {number(value)}")
    axes.set_yticks(range(len(sides)), names)
    case = summary.case
    words = f"{case.scene.pattern} (s)" if case.measure.unit == "s" else case.scene.pattern
    axes.set(ylim=(len(sides) - 0.5, -0.65), xlabel=style.wrapped(words, 50, 2))
    axes.set_xlim(0, 1.08 * axes.get_xlim()[1])
    axes.grid(True, axis="x")

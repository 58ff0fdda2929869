"""The leading barriers under each pattern of arrivals."""

from barrier_tools.files.results import Scene
from barrier_tools.plot import style
from barrier_tools.plot.lines import HorizontalAxis, Line, Panel, chosen_lines, draw_lines, point_of
from barrier_tools.plot.names import Key
from barrier_tools.plot.sheet import Sheet
from barrier_tools.reports.answer import has_a_contest, wins_in
from barrier_tools.statistics.summary import ResultSet, Summary


def time_unit(scene: Scene) -> str:
    """The label of a time axis, which says what the scene's pattern measures."""
    if scene.pattern.startswith(("late", "random")):
        return "last arrival to last exit (ns)"
    return "time per barrier and work (ns)" if scene.has_work else "time per barrier (ns)"


def cost_of(summary: Summary) -> str:
    """Returns the name of the figure that leaves a pattern's work out."""
    return "overhead_ns" if summary.values("overhead_ns") else "median_ns"


def patterns(sheet: Sheet, sets: list[ResultSet], scenes: list[Scene], shows_all: bool) -> None:
    """Draws each barrier's time under each arrival pattern."""
    sheet.note(
        "A large marker is a sole winner. Late and random count from the last arrival to the last "
        "exit, and work and overlap what a barrier adds to the work."
    )
    lines: dict[Key, Line] = {}
    for results in sets:
        for x, scene in enumerate(scenes):
            for summary in results.with_baseline(scene):
                key = Key(summary.case.series, results)
                point = point_of(x, scene.pattern, summary, cost_of(summary))
                lines.setdefault(key, Line(key)).measured.append(point)
        for win in wins_in(results, scenes):
            if not win.is_tie and has_a_contest(results, win.scene):
                x = scenes.index(win.scene)
                for summary in win.cases.values():
                    lines[Key(summary.case.series, results)].wins.append((x, x))
    ticks = {float(x): style.wrapped(scene.pattern, 32, 1) for x, scene in enumerate(scenes)}
    x_axis = HorizontalAxis(
        "", ticks, {"value": "linear"}, slanted=len(ticks) * max(map(len, ticks.values())) > 30
    )
    chosen = chosen_lines(sheet, lines, scenes[::-1], shows_all)
    draw_lines(sheet, [Panel("", chosen)], x_axis, "cost of a barrier (ns)")

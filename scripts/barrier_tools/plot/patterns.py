"""The leading barriers under each pattern of arrivals."""

from barrier_tools.answer import wins_in
from barrier_tools.cli import counted
from barrier_tools.plot import style
from barrier_tools.plot.lines import Across, Line, Panel, draw_lines, point_of
from barrier_tools.plot.scaling import leading, with_baseline
from barrier_tools.plot.sheet import Sheet
from barrier_tools.results import Scene, Series
from barrier_tools.summary import ResultSet, Summary


def time_unit(scene: Scene) -> str:
    if scene.pattern.startswith(("late", "random")):
        return "last arrival to last exit (ns)"
    return "time per barrier and work (ns)" if scene.has_work else "time per barrier (ns)"


def cost_of(summary: Summary) -> str:
    """The figure that leaves a pattern's work out."""
    return "overhead_ns" if summary.values("overhead_ns") else "median_ns"


def patterns(sheet: Sheet, sets: list[ResultSet], scenes: list[Scene], shows_all: bool) -> None:
    sheet.explain(
        "A large marker is a sole winner. Late and random count from the last arrival to the last "
        "exit, and work and overlap what a barrier adds to the work."
    )
    panels, others = [], set()
    for results in sets:
        lines: dict[Series, Line] = {}
        for x, scene in enumerate(scenes):
            for summary in with_baseline(results, scene):
                line = lines.setdefault(summary.case.series, Line(summary.case.series))
                line.measured.append(point_of(x, scene.pattern, summary, cost_of(summary)))
        wins = wins_in(results, scenes)
        for win in (each for each in wins if not each.is_tie):
            for summary in win.cases.values():
                lines[summary.case.series].wins.append((scenes.index(win.scene),) * 2)
        ties = [[each.case.series for each in win.cases.values()] for win in reversed(wins)]
        chosen = leading(lines, ties, shows_all)
        others |= lines.keys() - chosen
        panels.append(Panel(results.label * (len(sets) > 1), [lines[each] for each in chosen]))
    if others:
        sheet.note(f"{counted(len(others), 'other barrier')} not shown; choose with -a.")
    ticks = {float(x): style.wrapped(scene.pattern, 32, 1) for x, scene in enumerate(scenes)}
    across = Across(
        "", ticks, {"value": "linear"}, slanted=len(ticks) * max(map(len, ticks.values())) > 30
    )
    draw_lines(sheet, panels, across, "cost of a barrier (ns)", "sets")

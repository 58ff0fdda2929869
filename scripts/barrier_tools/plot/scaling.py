"""Time against ranks: which lines a plot has, and where the machine's parts end."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from matplotlib.axes import Axes

from barrier_tools.cli import listed
from barrier_tools.files import environment
from barrier_tools.files.predictions import Prediction, PredictionFile
from barrier_tools.files.results import OVER, Scene, Series
from barrier_tools.plot import style
from barrier_tools.plot.choice import FEW
from barrier_tools.plot.lines import (
    HorizontalAxis,
    Line,
    Panel,
    Point,
    chosen_lines,
    draw_lines,
    mark_above,
    point_of,
)
from barrier_tools.plot.names import Key
from barrier_tools.plot.sheet import Sheet
from barrier_tools.reports.answer import has_a_contest, ranges_of, wins_in
from barrier_tools.statistics.summary import ResultSet

UNVALIDATED = "Over shared memory they are unvalidated above 2 ranks."


def _curves(results: ResultSet, scenes: list[Scene], names_wins: bool = False) -> dict[Key, Line]:
    """Returns a line for each barrier, the fastest at the most ranks first. `--wait auto` yields
    once oversubscribed, which does not make it another barrier."""
    lines: dict[Series, Line] = {}
    places: dict[Series, tuple[int, int]] = {}
    for scene in (each for each in scenes if each in results.scenes):
        timed = results.with_baseline(scene)
        present = {summary.case.series for summary in timed}
        for place, summary in enumerate(timed):
            series = summary.case.series
            spinning = series._replace(wait="spin")
            if summary.oversubscribed and spinning in lines and spinning not in present:
                series = spinning
            line = lines.setdefault(series, Line(Key(series, results)))
            line.measured.append(point_of(scene.ranks, scene.size, summary))
            line.remark = line.remark or summary.label.removeprefix(summary.case.series.label)
            if not summary.oversubscribed or series not in places:
                places[series] = (-scene.ranks, place)
    has_rivals = any(has_a_contest(results, scene) for scene in scenes)
    ranges = ranges_of(wins_in(results, scenes)) if has_rivals else []
    for wins, labels in ranges:
        for label in labels:
            line = lines[wins[-1].cases[label].case.series]
            line.wins.append((wins[0].scene.ranks, wins[-1].scene.ranks))
    for line in lines.values():
        if line.wins and len(ranges) > 1 and names_wins:
            spans = ("-".join(f"{end:g}" for end in dict.fromkeys(each)) for each in line.wins)
            line.remark += f" (wins at {', '.join(spans)})"
    return {Key(series, results): lines[series] for series in sorted(lines, key=places.__getitem__)}


def _core_to_core(results: ResultSet, scenes: list[Scene]) -> Line:
    """The line of the core-to-core latency, which the barriers' times can be held against."""
    known = [(scene, results.core_to_core_ns(scene)) for scene in scenes if scene in results.scenes]
    return Line(
        None,
        [Point(scene.ranks, ns, scene.size) for scene, ns in known if ns and not scene.has_work],
    )


def _predicted(predictions: Iterable[Prediction], figure: str = "ns") -> list[Point]:
    """The points of the predictions, by rank count. `figure` names the field to draw."""
    return sorted(
        {
            Point(prediction.scene.ranks, getattr(prediction, figure), prediction.scene.size)
            for prediction in predictions
        }
    )


def why_apart(results: ResultSet, file: PredictionFile) -> str:
    """Says why the predictions cannot continue the measured lines. The text is empty if they are
    for the machine that was measured."""
    measured = results.launches[0].environment
    if not file.topology:
        return "they do not say which machine they are for"
    if file.topology != measured.get("topology") or file.cpu not in ("", measured.get("cpu")):
        return f"they are for another machine ({file.topology}); give `explain` the map.json"
    return ""


def continuing(
    results: ResultSet, view: list[Scene], files: list[PredictionFile]
) -> list[Prediction]:
    """Returns the predictions that carry a set's lines past the most ranks that had a CPU each."""
    fair = [
        scene.ranks
        for scene in view
        if (timed := results.timed(scene)) and not timed[0].oversubscribed
    ]
    library = environment.library(results.launches[0])
    for file in files:
        found = [
            each
            for each in file.predictions
            if each.scene._replace(ranks=0) == view[0]._replace(ranks=0)
            and each.scene.ranks >= max(fair, default=0)
            and each.library.partition(" (")[0] in ("", library)
        ]
        if (
            fair
            and any(prediction.scene.ranks > max(fair) for prediction in found)
            and not why_apart(results, file)
        ):
            return found
    return []


def _continue(sheet: Sheet, lines: list[Line], predictions: list[Prediction]) -> None:
    """Gives each line its predicted points."""
    lacking = []
    for line in lines:
        if line.key is None:
            line.predicted = _predicted(predictions, "bound_ns")
            continue
        series = line.key.series
        if series.wait in ("spin", "adaptive", "library"):
            line.predicted = _predicted(
                prediction for prediction in predictions if prediction.series.name == series.name
            )
        lacking += [] if line.predicted else [series.label]
    sheet.note(f"Dashed lines are a model's predictions, and no measurements. {UNVALIDATED}")
    if lacking:
        sheet.note(f"No prediction for {listed(lacking)}.")


def _marks(boundaries: dict[str, int], counts: list[float]) -> dict[float, str]:
    """Returns the text for each rank count at which a part of the machine is full."""
    parts: dict[float, list[str]] = defaultdict(list)
    for part in ("L3", "NUMA node", "package", "second threads"):
        if counts[0] <= boundaries.get(part, 0) < counts[-1]:
            parts[boundaries[part]].append(part)

    def words(names: list[str]) -> str:
        """Names the parts in two lines."""
        if names == ["second threads"]:
            return "second\nthreads"
        return (
            f"one {', '.join(names[:-1])},\n{names[-1]}" if len(names) > 1 else f"one\n{names[0]}"
        )

    return {ranks: words(names) for ranks, names in parts.items()}


def _draw(sheet: Sheet, panels: list[Panel], boundaries: dict[str, int], unit: str) -> None:
    """Draws the panels against the rank count, and marks the machine's boundaries."""
    counts = sorted({point.x for panel in panels for line in panel.lines for point in line.points})
    powers = [2.0**power for power in range(int(math.log2(counts[-1])) + 1)]
    ticks = [each for each in powers if each >= counts[0]]
    if len(ticks) < 3:
        ticks = counts
    elif counts[-1] > 1.3 * ticks[-1]:
        ticks.append(counts[-1])
    if marks := _marks(boundaries, counts):
        sheet.note("Past a vertical line, the ranks need more than one such part, or share cores.")

    def decorate(panel: Panel, axes: Axes) -> None:
        mark_above(sheet, axes, marks)
        measured = [
            point.x for line in panel.lines for point in line.measured if not point.oversubscribed
        ]
        if measured and any(line.predicted for line in panel.lines):
            axes.axvspan(max(measured), axes.get_xlim()[1], color="#f3f3f3", zorder=0)
            look = {"style": "italic", "color": style.GREY, "va": "top"}
            axes.text(
                max(measured),
                0.99,
                "\N{NO-BREAK SPACE}predictions",
                transform=axes.get_xaxis_transform(),
                **look,
            )

    x_axis = HorizontalAxis(
        "ranks", {each: f"{each:.0f}" for each in ticks}, {"value": "log"}, 2.1 if marks else 0
    )
    draw_lines(
        sheet, [panel._replace(decorate=partial(decorate, panel)) for panel in panels], x_axis, unit
    )


def _boundaries(results: ResultSet, scene: Scene) -> dict[str, int]:
    """The rank counts beyond which a team crosses a cache, a NUMA node or a socket."""
    return environment.boundaries(results.launches[0], scene.placement) if scene.teams == 1 else {}


def scaling(
    sheet: Sheet,
    sets: list[ResultSet],
    view: list[Scene],
    files: list[PredictionFile],
    unit: str,
    shows_all: bool,
) -> None:
    """Draws time against ranks. The latency and the machine's parts are drawn only if they hold for
    all sets."""
    names_wins = len(sets) == 1 and not sheet.size
    curves = {key: line for each in sets for key, line in _curves(each, view, names_wins).items()}
    lines = chosen_lines(sheet, curves, view, shows_all)
    if len(sets) == 1:
        lines.insert(0, _core_to_core(sets[0], view))
    sheet.note("A line is thick where it wins." if any(line.wins for line in lines) else "")
    sheet.note("Bars are 95% intervals.")
    boundaries = []
    for results in sets:
        boundaries.append(_boundaries(results, view[0]))
        if predictions := continuing(results, view, files):
            _continue(
                sheet,
                [line for line in lines if not line.key or line.key.results is results],
                predictions,
            )
            boundaries[-1] |= max(predictions, key=lambda each: each.scene.ranks).boundaries
    are_alike = all(each == boundaries[0] for each in boundaries)
    _draw(sheet, [Panel("", lines)], boundaries[0] if are_alike else {}, unit)


def families(results: ResultSet, view: list[Scene]) -> list[Panel]:
    """Returns a panel for each family and transport, each with MPI_Barrier and the latency. There
    are none if `scaling` already shows all lines."""
    lines = {key.series: line for key, line in _curves(results, view, True).items()}
    references = [
        _core_to_core(results, view),
        *(line for series, line in lines.items() if series.is_mpi_barrier),
    ]
    found = []
    for transport in sorted({each.transport for each in lines}, reverse=True):
        for family in [*style.FAMILIES, style.PLUG_INS]:
            members = [
                line
                for each, line in lines.items()
                if (style.family_of(each), each.transport) == (family, transport)
                and not each.is_mpi_barrier
            ]
            if members:
                found.append(
                    Panel(f"{family} {OVER.get(transport, transport)}", references + members)
                )
    return found if len(lines) > FEW else []


def catalogue(sheet: Sheet, results: ResultSet, view: list[Scene], unit: str) -> None:
    """Draws the scaling of every barrier, with a panel for each family of algorithms."""
    sheet.note("A line is thick where it wins. Bars are 95% intervals.")
    _draw(sheet, families(results, view), _boundaries(results, view[0]), unit)


def predicted_scaling(sheet: Sheet, predictions: list[Prediction]) -> None:
    """Draws the predictions of one placement: a panel for each transport, with MPI_Barrier in
    each."""
    curves: dict[Series, list[Prediction]] = defaultdict(list)
    for each in sorted(predictions, key=lambda each: (-each.scene.ranks, each.ns)):
        curves[each.series].append(each)
    lines = {
        series: Line(Key(series), predicted=_predicted(each)) for series, each in curves.items()
    }
    references = [Line(None, predicted=_predicted(predictions, "bound_ns"))]
    references += [line for series, line in lines.items() if series.is_mpi_barrier]
    boundaries = max(predictions, key=lambda each: each.scene.ranks).boundaries
    panels = []
    for transport, title in OVER.items():
        own = [line for series, line in lines.items() if series.transport == transport]
        if own:
            drawn = references + [line for line in own if line not in references]
            panels.append(Panel(title.capitalize(), drawn))
    sheet.note(f"These are a model's predictions, and no measurements. {UNVALIDATED}")
    _draw(sheet, panels, boundaries, "predicted time per barrier (ns)")

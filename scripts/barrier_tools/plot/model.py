"""The model's view of one barrier, and how its predictions agree with measurements."""

import math
from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from barrier_tools.cli import listed, number
from barrier_tools.files.predictions import Prediction, Transfer, nested_order
from barrier_tools.files.results import Series
from barrier_tools.plot import style
from barrier_tools.plot.choice import wanted_first
from barrier_tools.plot.lines import MOST_LINES
from barrier_tools.plot.names import Key
from barrier_tools.plot.scaling import UNVALIDATED
from barrier_tools.plot.sheet import Sheet
from barrier_tools.statistics.summary import Summary


def _shade_groups(axes: Axes, prediction: Prediction, place: dict[int, int]) -> list[str]:
    """Draws stripes for the innermost groups of ranks, and lines between the outermost. Returns
    words that explain them."""
    levels = [each for each in prediction.levels if 1 < len(each.groups) < prediction.scene.ranks]
    if not levels:
        return []
    inner, outer = (
        sorted((min(map(place.__getitem__, group)) - 0.5, len(group)) for group in level.groups)
        for level in (levels[0], levels[-1])
    )
    for top, size in inner[::2]:
        axes.axhspan(top, top + size, color="#eeeeee", linewidth=0, zorder=0)
    if inner == outer:
        return [f"stripes: {levels[-1].name}"]
    for top, _ in outer[1:]:
        axes.axhline(top, color="black", linewidth=0.8)
    return [f"stripes: {levels[0].name}", f"lines: {levels[-1].name}"]


def timeline(sheet: Sheet, prediction: Prediction) -> None:
    """Draws one predicted barrier. Each signal runs from where and when it was sent to where and
    when it was taken."""
    few = prediction.scene.ranks <= 24
    sheet.note(f"These are a model's predictions. {UNVALIDATED}")
    axes = sheet.free(8, min(2.2 + 0.2 * prediction.scene.ranks, 8.5), legend=True).subplots()
    order = nested_order(list(range(prediction.scene.ranks)), prediction.levels)
    place = {rank: index for index, rank in enumerate(order)}
    words = _shade_groups(axes, prediction, place)

    def draw(transfers: list[Transfer], label: str, colour: str, width: float) -> None:
        starts = [(each.sent_ns, place[each.sender]) for each in transfers]
        ends = [(each.received_ns, place[each.receiver]) for each in transfers]
        alpha = min(1, (60 / max(len(transfers), 1)) ** 0.4)
        look = {"color": colour, "alpha": alpha, "zorder": 2 + width}
        axes.add_collection(LineCollection(zip(starts, ends), linewidth=width, label=label, **look))
        axes.plot(*zip(*ends), "o", markersize=3 if few else 1.5, **look)

    draw(prediction.timeline, "signal; the dot is its arrival", "#0072B2", 0.9 if few else 0.6)
    draw(prediction.critical_path, "critical path", "#D55E00", 2)
    most_ticks = 8 if sheet.size else 24
    ticks = range(0, prediction.scene.ranks, math.ceil(prediction.scene.ranks / most_ticks))
    axes.set_yticks(ticks, [str(order[tick]) for tick in ticks])
    axes.set_ylim(prediction.scene.ranks - 0.5, -0.5)
    axes.set_xlim(0, 1.03 * max(each.received_ns for each in prediction.timeline))
    axes.set_xlabel("predicted time since all ranks entered (ns)")
    axes.set_ylabel("rank" + (f" ({'; '.join(words)})" if words else ""))
    sheet.legend({each.get_label(): each for each in axes.collections})


def agreement(sheet: Sheet, summaries: list[Summary]) -> None:
    """Draws predicted against measured times."""
    cases: dict[Series, list[Summary]] = defaultdict(list)
    for summary in summaries:
        if summary.median("predicted_ns"):
            cases[summary.case.series].append(summary)
    if lacking := list(
        dict.fromkeys(summary.label for summary in summaries if summary.case.series not in cases)
    ):
        sheet.note(f"No prediction for {listed(lacking)}.")
    colours = style.colours_for(
        key.series for key in wanted_first(map(Key, cases), [])[:MOST_LINES]
    )
    if unnamed := [each.label for each in cases if each not in colours]:
        sheet.note(f"In grey: {listed(unnamed)}. Choose with -a.")
    sheet.note("Inside the band, a prediction is within 25%.")
    axes = sheet.free(8, 4.8).subplots()
    points: list[tuple[float, float]] = []
    for series, own in cases.items():
        pairs = [(each.median() or 0, each.median("predicted_ns") or 0) for each in own]
        look = style.marked(series, colours.get(series, "#bbbbbb"))
        label = "_" if series.label in unnamed else " " + style.wrapped(series.label, 30)
        sheet.tag(series.label, *axes.plot(*zip(*pairs), label=label, linestyle="", **look))
        for each, (ns, predicted) in zip(own, pairs):
            text = f"{each.label}, {each.case.scene.size}: {number(ns)} ns"
            text += f", predicted {number(predicted)}"
            sheet.reading(series.label, axes, ns, predicted, text)
        points += pairs
    values = [value for pair in points for value in pair]
    low, high = min(values) / 1.5, max(values) * 1.5
    axes.fill_between(
        [low, high],
        [0.75 * low, 0.75 * high],
        [1.25 * low, 1.25 * high],
        color="#eeeeee",
        zorder=0,
    )
    axes.plot([low, high], [low, high], **style.REFERENCE_LINE)
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high))
    axes.set(xlabel="measured (ns)", ylabel="predicted (ns)")
    style.log_ticks(axes.xaxis, 4 if sheet.size else 8)
    style.log_ticks(axes.yaxis)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

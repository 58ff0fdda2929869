"""One figure: its title, its panels and its caption, at its natural size or at --size.

Panels get fixed margins, in units of the font's size, since matplotlib's own layout would take as
long as all the drawing."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from barrier_tools.cli import listed, printable
from barrier_tools.plot import style
from barrier_tools.statistics.summary import Summary

# The width of an average letter, and the distance from one line to the next, in ems.
LETTER = 0.58
LINE = 1.25
_FONT_SIZE = 9
# Journals take no smaller text.
_PRINTED_FONT_SIZE = 7


class Paper(NamedTuple):
    """What the user asks of every figure."""

    title: str | None = None
    inches: tuple[float, float] | None = None

    def settings(self) -> dict[str, Any]:
        """matplotlib's settings for this paper. Smaller paper gets smaller type."""
        if not self.inches:
            return style.SETTINGS | {"font.size": _FONT_SIZE, "savefig.dpi": 130}
        width, height = self.inches
        usual = _FONT_SIZE if width > 5 and height > 3 else _PRINTED_FONT_SIZE
        points = min(usual, 72 * width / 30, 72 * height / 20)
        return style.SETTINGS | {
            "font.size": points,
            "savefig.dpi": min(300, 3000 / max(self.inches)),
        }


class Cell(NamedTuple):
    """A panel's natural size and the margins round it, in ems."""

    width: float
    height: float
    left: float
    right: float
    top: float
    bottom: float


class Reading(NamedTuple):
    """What the page shows when a reader points at a place, given as shares of the figure."""

    series: int
    x: float
    y: float
    text: str


class _Text(NamedTuple):
    """A title or a note above or below the axes."""

    words: str
    scale: float
    look: dict[str, str]

    def wrapped(self, width: float) -> str:
        bold = 1.12 if "weight" in self.look else 1
        return style.wrapped(self.words, (width - 1) / (LETTER * bold * self.scale), 20)

    def height(self, width: float) -> float:
        return (self.wrapped(width).count("\n") + 1) * LINE * self.scale + 0.15


class Sheet:
    """One figure on its paper. It lays out the title, the notes and the axes."""

    def __init__(self, paper: Paper, title: str, about: str = "") -> None:
        self.figure = Figure()
        self.title = paper.title or title
        self.heading = printable("; ".join(filter(None, [self.title, about]))) + "."
        self.em = matplotlib.rcParams["font.size"] / 72
        self.size = paper.inches and (paper.inches[0] / self.em, paper.inches[1] / self.em)
        # The factor for the sizes of lines and markers, which shrink with the font.
        self.weight = matplotlib.rcParams["font.size"] / _FONT_SIZE
        # The names of what a reader of the page can hide.
        self.series: list[str] = []
        self._head: list[_Text] = []
        self._caution = ""
        self._notes: dict[str, None] = {}
        self._readings: list[tuple[str, Axes, float, float, str]] = []
        self._tagged = 0
        self._legend_at = 0.0
        if paper.title != "":
            self._head.append(_Text(style.wrapped(self.title, 200, 1), 1.15, {"weight": "bold"}))
            about = "; ".join(filter(None, [title if paper.title else "", about]))
            if about:
                self._head.append(_Text(about, 1, {"color": style.GREY}))

    def note(self, text: str) -> None:
        """Adds a sentence to the caption: how to read the figure, or what is missing from it."""
        self._notes[text] = None

    @property
    def caption(self) -> str:
        return " ".join(filter(None, [self._caution, *self._notes]))

    @property
    def _foot(self) -> list[_Text]:
        """The text below the panels. An image travels without its page, so it holds its caption,
        unless it is sized for a paper, which sets its own."""
        notes = " ".join(filter(None, self._notes))
        return [_Text(notes, 1, {"color": style.GREY})] if notes and not self.size else []

    def caution(self, shown: Iterable[Summary]) -> None:
        """Adds to the caption what is doubtful about the cases that are `shown`."""
        shown = list(shown)
        if any(summary.has_noise_in_it for summary in shown):
            self.note("The slowest times may have the node's noise in them.")
        if any(summary.case.scene.times_single_calls for summary in shown):
            self.note("A single call's time includes one read of the clock.")
        if troubles := sorted({code for summary in shown for code in summary.troubles}):
            self._caution = (
                f"Caution: some of these times are from runs that were {listed(troubles)}."
            )
            if not self.size:
                self._head.append(_Text(self._caution, 1, {"color": style.RED, "weight": "bold"}))

    def _heights(self, width: float) -> tuple[float, float]:
        head, foot = (sum(each.height(width) for each in part) for part in (self._head, self._foot))
        return head + 0.3, foot + 0.6 if foot else 0.1

    def room(self) -> tuple[float, float]:
        """Returns the width and the height that panels may take, in ems. Only --size limits
        them."""
        if not self.size:
            return math.inf, math.inf
        return self.size[0], self.size[1] - sum(self._heights(self.size[0]))

    def fitting(self, count: int, what: str) -> int:
        """Returns how many of `count` panels there is room for, and notes it if some are left
        out."""
        across, down = self.room()
        fit = min(count, max(1, int(min(across / 23, count))) * max(1, int(min(down / 13, count))))
        if fit < count:
            self.note(f"Shows {fit} of {count} {what}; a larger --size holds more.")
        return fit

    def columns_for(self, count: int) -> int:
        if self.size:
            return min(count, max(1, int(self.size[0] / 23)))
        return count if count < 4 else 2

    def _body(self, width: float, height: float) -> tuple[float, float, float]:
        """Sizes the figure and writes its texts. Returns the width, and the bottom and the height
        of what is left."""
        width = self.size[0] if self.size else max(width, 42)
        head, foot = self._heights(width)
        whole = self.size[1] if self.size else head + height + foot
        self.figure.set_size_inches(width * self.em, whole * self.em)
        for texts, top in ((self._head, whole - 0.4), (self._foot, foot - 0.4)):
            for text in texts:
                size = text.scale * self.em * 72
                place = (0.5 / width, top / whole)
                self.figure.text(*place, text.wrapped(width), size=size, va="top", **text.look)
                top -= text.height(width)
        return width, foot, max(whole - head - foot, whole / 3)

    def panels(self, count: int, cell: Cell) -> list[Axes]:
        """Makes a grid of `count` axes, each with the room that `cell` asks for."""
        columns = self.columns_for(count)
        bands = math.ceil(count / columns)
        width, bottom, height = self._body(
            columns * (cell.left + cell.width + cell.right),
            bands * (cell.top + cell.height + cell.bottom),
        )
        wide, high = width / columns, height / bands
        whole = self.figure.get_figheight() / self.em
        return [
            self.figure.add_axes(
                [
                    (index % columns * wide + cell.left) / width,
                    (bottom + (bands - 1 - index // columns) * high + cell.bottom) / whole,
                    max(wide - cell.left - cell.right, 2) / width,
                    max(high - cell.top - cell.bottom, 2) / whole,
                ]
            )
            for index in range(count)
        ]

    def ems_of(self, axes: Axes) -> tuple[float, float]:
        width, height = axes.get_position().size * self.figure.get_size_inches() / self.em
        return width, height

    def free(self, width: float, height: float, legend: bool = False) -> Figure:
        """Returns the figure for matplotlib to lay out, in place of `panels`. Its natural `width`
        and `height` are in inches."""
        _, bottom, height = self._body(width / self.em, height / self.em)
        whole = self.figure.get_figheight() / self.em
        self._legend_at = bottom / whole
        below = 2 if legend else 0
        body = (0, (bottom + below) / whole, 1, (height - below) / whole)
        self.figure.set_layout_engine("constrained", rect=body)
        return self.figure

    def legend(self, keys: dict[str, Artist], **look: Any) -> None:
        """Draws a legend below the panels of a figure that `free` has laid out."""
        place = {"loc": "lower center", "bbox_to_anchor": (0.5, self._legend_at)}
        self.figure.legend(keys.values(), keys, ncol=len(keys), borderaxespad=0, **place, **look)

    def tag(self, series: str, *artists: Artist) -> None:
        """Marks `artists` as belonging to `series`, so that the page hides them together."""
        if series not in self.series:
            self.series.append(series)
        for artist in artists:
            self._tagged += 1
            artist.set_gid(f"series-{self.series.index(series)}-{self._tagged}")

    def reading(self, series: str, axes: Axes, x: float, y: float, text: str) -> None:
        """Adds the text that the page shows when a reader points at (x, y)."""
        self._readings.append((series, axes, x, y, text))

    def readings(self) -> list[Reading]:
        """Returns the readings with their places. Those are known only after `save` has laid the
        figure out."""
        found = []
        for series, axes, x, y, text in self._readings:
            across, up = axes.transData.transform((x, y)) / self.figure.bbox.size
            place = (round(float(across), 4), round(1 - float(up), 4))
            found.append(Reading(self.series.index(series), *place, text))
        return found

    def save(self, stem: Path) -> None:
        for kind, no_date in (("svg", "Date"), ("pdf", "CreationDate"), ("png", "Software")):
            self.figure.savefig(f"{stem}.{kind}", metadata={no_date: None})
            # Laying out once is enough. With any engine at all, a figure is drawn twice.
            self.figure.set_layout_engine(None)
        if self.size:
            Path(f"{stem}.txt").write_text(f"{self.heading} {self.caption}\n", "utf-8", "replace")

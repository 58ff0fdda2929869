"""How things look. Each line has a colour and a marker of its own, and carries its name, so that a
plot survives grey print and colour blindness."""

import math
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import cycle
from typing import Any

from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator, NullLocator

from barrier_tools.cli import printable
from barrier_tools.files.results import Series
from barrier_tools.reports.wrapping import lines_of

SETTINGS = {
    "text.parse_math": False,  # A label such as $x$ stays text.
    "text.usetex": False,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.axisbelow": True,
    "grid.color": "#ebebeb",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "barrier-bench",
    "pdf.fonttype": 42,
}

BLUE, RED, GREY = "#0072B2", "#C1121F", "#5c5c5c"
REFERENCE_LINE = {"color": GREY, "linestyle": ":", "linewidth": 1.3}
CROSS = {"marker": "x", "color": "#333333", "markersize": 10, "markeredgewidth": 0.7, "ls": ""}

# By family, each algorithm's marker, and the colour that it gets wherever that is free.
FAMILIES: dict[str, dict[str, tuple[Any, str]]] = {
    "Exchanges": {
        "dissemination": ("D", BLUE),
        "recursive-doubling": ("X", "#3AA0DC"),
        "all-to-all": ("P", "#CC79A7"),
        "layered": ("p", "#7B3294"),
    },
    "Trees": {
        "tree": ("^", "#009E73"),
        "tournament": ("v", "#332288"),
        "mcs": ("<", "#2B9BA8"),
        "hierarchical": (">", "#11612B"),
        "linear": ("d", "#D55E00"),
    },
    "Counters": {
        "sense-reversal": ("s", "#D99100"),
        "counter": ("o", "#8C510A"),
        "combining-tree": ("h", "#8A8A1E"),
        "grouped-counter": ("H", "#882255"),
    },
    "Tuned and rivals": {
        "tuned": ("*", RED),
        "ck-centralized": ((5, 0, 180), "#D99100"),
        "ck-dissemination": ((4, 1, 0), BLUE),
        "pthread": ((6, 1, 0), "#009E73"),
        "openmp": ((3, 0, 30), "#CC79A7"),
        "std-barrier": ((3, 0, 210), "#8A8A1E"),
    },
    "The library's calls": {
        "mpi-ibarrier": ((4, 1, 45), "#7B3294"),
        "mpi-persistent": ((5, 1, 180), "#D55E00"),
        "mpi-allreduce": ((6, 1, 30), "#2B9BA8"),
        "mpi-win-fence": ((7, 0, 0), "#882255"),
        "mpi-barrier": ("8", "#8C510A"),
    },
}
PLUG_INS = "Plug-ins"
CLASSICS = ("dissemination", "recursive-doubling", "tree", "sense-reversal")

_LOOKS = {name: look for family in FAMILIES.values() for name, look in family.items()}
_PALETTE = list(dict.fromkeys(["#E7298A", *(colour for _, colour in reversed(_LOOKS.values()))]))
# For several sets, or several variants of one algorithm, in their order.
MARKERS = "osD^vP<X>hpd"
SET_COLOURS = ["#000000", BLUE, "#D55E00", "#009E73", "#7B3294", "#D99100"]
SET_COLOURS += ["#3AA0DC", "#E7298A", "#8C510A", "#332288", "#8A8A1E", "#882255"]


def family_of(series: Series) -> str:
    return next((name for name, each in FAMILIES.items() if series.algorithm in each), PLUG_INS)


def colours_for(lines: Iterable[Series]) -> dict[Series, str]:
    """Gives each line a colour of its own, as far as the palette goes. MPI_Barrier is black."""
    colours: dict[Series, str] = {}
    lines = sorted(lines, key=lambda each: (each.algorithm not in CLASSICS, len(each.label), each))
    for series in lines:
        _, own = _LOOKS.get(series.algorithm, (None, None))
        own = "#000000" if series.is_mpi_barrier else own
        if own and own not in colours.values():
            colours[series] = own
    free = cycle([colour for colour in _PALETTE if colour not in colours.values()] or _PALETTE)
    return colours | dict(zip((each for each in lines if each not in colours), free))


def explain_markers(lines: Iterable[Series]) -> str:
    """Says what filled and hollow markers mean, unless all lines have one transport."""
    transports = {each.transport for each in lines if not each.is_mpi_barrier}
    text = "Filled markers run over shared memory, and hollow ones over messages."
    if "rma" in transports:
        text += " Half-filled ones run over one-sided MPI."
    return text if len(transports) > 1 else ""


def filled(transport: str, colour: str) -> dict[str, str]:
    """A marker's fill shows its transport: hollow for mpi, half for rma and full for shm."""
    return {
        "color": colour,
        "markerfacecolor": "white" if transport == "mpi" else colour,
        "markerfacecoloralt": "white",
        "fillstyle": "left" if transport == "rma" else "full",
    }


def marked(series: Series, colour: str) -> dict[str, Any]:
    """A barrier's marker, as arguments for matplotlib."""
    # A plug-in's marker comes from its name, not from which others are plotted with it.
    points = (3, 7, 8, 10)[zlib.crc32(series.algorithm.encode(errors="replace")) % 4]
    marker, _ = _LOOKS.get(series.algorithm, ((points, 1, 0), None))
    return filled(series.transport, colour) | {
        "marker": marker,
        "markersize": 7.5 if marker == "*" or isinstance(marker, tuple) else 5,
    }


def wrapped(text: str, width: float, most_lines: int = 3) -> str:
    """Wraps `text` to `width` letters. A text that is too long loses its middle, since names often
    differ only at their ends."""
    text, width = printable(text), max(int(width), 8)
    kept = min(len(text), width * most_lines)
    short = text
    while len(lines := lines_of(short, width)) > most_lines:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return "\n".join(lines)


@cache
def width_of(text: str, bold: bool = False) -> float:
    """Returns the width of the longest line of `text`, in ems."""
    font = FontProperties(size=10, weight="bold" if bold else "normal")
    sizes = (
        text_to_path.get_text_width_height_descent(line, font, False) for line in text.split("\n")
    )
    return float(max(width for width, _, _ in sizes)) / 10


def tick_text(value: float) -> str:
    return f"{value / 1e6:,g}M" if abs(value) >= 1e6 else f"{value:,g}"


def round_values(low: float, high: float, most: float) -> list[float]:
    """Returns about `most` round values between `low` and `high`, for a logarithmic axis."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.2, 1.5, 2, 3, 4, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        values = [step * 10.0**power for power in powers for step in steps]
        values = [value for value in values if low <= value <= high]
        if len(values) <= most:
            break
    return values[:: math.ceil(len(values) / max(most, 1)) or 1]


def log_ticks(axis: Axis, most: float = 8) -> None:
    """Labels a logarithmic axis with plain numbers. Its limits must be set already."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(FixedLocator(round_values(low, high, most)))
    axis.set_major_formatter(lambda value, _: tick_text(value))
    axis.set_minor_locator(NullLocator())


def fit_axis(axis: Axis, values: list[float], most_ticks: float) -> None:
    """Fits the axis to `values`. It is logarithmic, unless an overhead came out as zero or less."""
    low, high = min(values), max(values)
    name = axis.axis_name
    if low > 0:
        room = max(1.15, (high / low) ** 0.04)
        axis.axes.set(**{f"{name}scale": "log", f"{name}lim": (low / room, high * room)})
        log_ticks(axis, most_ticks)
        return
    getattr(axis.axes, f"set_{name}scale")("symlog", linthresh=100)
    axis.axes.set(**{f"{name}lim": (low * 1.2 - 10, max(high, 100) * 1.2)})
    axis.set_major_formatter(lambda value, _: tick_text(value))
    axis.set_label_text(f"{axis.get_label_text()}; linear below 100")

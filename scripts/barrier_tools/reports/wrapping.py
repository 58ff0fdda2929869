"""Breaks names and sentences into lines, between their words and a name's parameters."""

import re
from collections.abc import Callable, Iterator

Measure = Callable[[str], float]

# The places for a line break, from the best to the worst, which is between any two letters.
_BREAKS = (r"(?<= )|(?=[:/]\S)", r"(?<=[-_,.=])", r"")


def _pieces(text: str, width: float, measure: Measure, level: int = 0) -> Iterator[str]:
    """Splits text at the best kind of break, and at worse kinds only where a piece is too wide."""
    for piece in filter(None, re.split(_BREAKS[level], text)):
        if measure(piece.rstrip()) > width and level + 1 < len(_BREAKS):
            yield from _pieces(piece, width, measure, level + 1)
        else:
            yield piece


def lines_of(text: str, width: float, measure: Measure = len) -> list[str]:
    """Wraps `text` to `width`, in the units of `measure`. A word is cut only if it is wider than a
    whole line."""
    lines = [""]
    for piece in _pieces(text, width, measure):
        if lines[-1].strip() and measure((lines[-1] + piece).strip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]


def widest_word(text: str, measure: Measure) -> float:
    return max(measure(word.rstrip()) for word in re.split(_BREAKS[0], text))

"""A table as LaTeX that needs no package: as wide as it comes, or fitted to a paper's column."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from barrier_tools.cli import printable
from barrier_tools.reports.table import Cell, Column, Table
from barrier_tools.reports.wrapping import lines_of, widest_word

# A table gets the largest of these sizes at which no name is wrapped.
_FONT_SIZES_PT = (9, 8, 7)
_GAP_EMS = 0.7
_UNWRAPPED_HEADING_EMS = 6
# Names are wrapped, down to this share of the width, before figures move to a further block.
_LEAST_SHARE_OF_NAMES = 0.3
# Upper bounds on the widths of letters in ems. They are those of Computer Modern at 7 pt, which is
# wider than most fonts.
_LETTER_EMS = {
    r"[,.:;il']": 0.33,
    r"[- fj]": 0.39,
    r"[()rst]": 0.46,
    r"[\d/aceogz]": 0.57,
    r"[a-ln-vxy]": 0.64,
    r"[A-LN-VX-Z=+w]": 0.9,
}

_ESCAPES = {letter: "\\" + letter for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After the \\ of the row before, these two would be its options.
    "[": "{[}",
    "*": "{*}",
}


def _letter(letter: str) -> str:
    """One character of a user's text, as LaTeX."""
    if letter.isascii():
        return _ESCAPES.get(letter, letter)
    # Most letters outside ASCII would stop pdflatex, unless the document loads fonts for them.
    accented = re.fullmatch(
        "[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]",
        unicodedata.normalize("NFD", letter),
    )
    known = (accented and letter < "\u0180") or letter in "ßøØæÆœŒłŁµ×°–—"
    return letter if known else f"(U+{ord(letter):04X})"


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_letter, unicodedata.normalize("NFC", text))))


def _ems(text: str) -> float:
    """Returns an upper bound on the width of `text`."""

    def of_letter(letter: str) -> float:
        known = (ems for letters, ems in _LETTER_EMS.items() if re.match(letters, letter, re.ASCII))
        return next(known, 6.5 if "U+" in _letter(letter) else 1.2)

    return sum(map(of_letter, text))


class _Column:
    """The texts of one column, which can be wrapped to a width."""

    def __init__(self, column: Column, cells: Sequence[Cell]) -> None:
        heading, *texts = map(printable, [column.heading, *map(column.text, cells)])
        self.texts = [heading, *texts]
        self.is_text = any(isinstance(cell, str) for cell in cells)
        self.is_name = self.is_text or column.is_setting
        self.is_attached = column.is_attached or column.is_interval
        for_heading = max(widest_word(heading, _ems), min(_ems(heading), _UNWRAPPED_HEADING_EMS))
        self.natural_ems = max(for_heading, *map(_ems, texts))

    def cell(self, row: int, ems: float) -> str:
        """Returns the LaTeX of one cell, wrapped to a width of `ems`."""
        lines = list(map(_escaped, lines_of(self.texts[row], ems + 0.01, _ems)))
        if len(lines) <= 1:
            return "".join(lines)
        stacked = r"\\".join(lines)
        return rf"\begin{{tabular}}[t]{{@{{}}{self.alignment}@{{}}}}{stacked}\end{{tabular}}"

    @property
    def alignment(self) -> str:
        return "l" if self.is_text else "r"


# Columns, each with its width in ems.
_Block = list[tuple[_Column, float]]


def _blocks(columns: list[_Column], names: int, room: float) -> list[_Block]:
    """Splits the columns into blocks that are at most `room` ems wide. Each block repeats the first
    `names` columns."""
    others = [(each, min(each.natural_ems, 0.5 * room - _GAP_EMS)) for each in columns[names:]]
    left = room - sum(ems + _GAP_EMS for _, ems in others)
    for_names = left if left >= _LEAST_SHARE_OF_NAMES * room else 0.45 * room
    for_names -= _GAP_EMS * (names - 1)
    first: _Block = []
    # The narrow columns of names keep their width, and the wide ones share the rest.
    for done, column in enumerate(sorted(columns[:names], key=lambda each: each.natural_ems)):
        first.append((column, min(column.natural_ems, for_names / (names - done))))
        for_names -= first[-1][1]
    first.sort(key=lambda pair: columns.index(pair[0]))

    def fits(block: _Block) -> bool:
        return sum(ems + _GAP_EMS for _, ems in block) - _GAP_EMS <= room + 0.01

    blocks = [list(first)]
    for column, ems in others:
        blocks[-1].append((column, ems))
        if not fits(blocks[-1]):
            pair = blocks[-1][-2:]
            moved = pair if column.is_attached and fits(first + pair) else pair[1:]
            del blocks[-1][-len(moved) :]
            blocks.append(first + moved)
    return blocks


def _tabular(block: _Block) -> str:
    heading, *rows = (
        " & ".join(column.cell(row, ems) for column, ems in block) + r" \\"
        for row in range(len(block[0][0].texts))
    )
    alignments = "".join(column.alignment for column, _ in block)
    lines = [
        rf"\noindent\begin{{tabular}}{{@{{}}{alignments}@{{}}}}",
        r"\hline",
        heading,
        r"\hline",
    ]
    return "\n".join([*lines, *rows, r"\hline", r"\end{tabular}\par\smallskip"])


def _columns_of(table: Table) -> list[_Column]:
    return [_Column(*each) for each in zip(table.columns, zip(*table.rows))]


def latex(table: Table) -> str:
    """The table as one tabular at its natural width, with its caption below."""
    shown = table.for_people()
    block = [(column, math.inf) for column in _columns_of(shown)]
    return f"{_tabular(block)}\n{_escaped(printable(shown.caption))}\n"


def latex_in_column(table: Table, width_pt: float) -> str:
    """The table in the largest type that fits the width of a paper's column."""
    shown = table.with_short_names().for_people()
    columns = _columns_of(shown)
    names = max(len(list(takewhile(lambda column: column.is_name, columns))), 1)
    for points in _FONT_SIZES_PT:
        if sum(each.natural_ems + _GAP_EMS for each in columns) * points <= width_pt:
            break
    room = width_pt / points
    caption = map(_escaped, lines_of(printable(shown.caption), room, _ems))
    return "\n".join(
        [
            rf"{{\fontsize{{{points}}}{{{points + 1}}}\selectfont",
            rf"\setlength{{\tabcolsep}}{{{_GAP_EMS * points / 2:g}pt}}",
            *map(_tabular, _blocks(columns, names, room)),
            *(rf"\noindent {line}\par" for line in caption),
            "}\n",
        ]
    )

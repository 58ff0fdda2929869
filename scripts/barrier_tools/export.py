"""--export: a table as Markdown or LaTeX for people, or as CSV or JSON for programs."""

import csv
import html
import io
import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from barrier_tools.cli import Parser, UserError, number, printable
from barrier_tools.results import Interval, Scene, Series

Cell = str | int | float | Interval | None


class Column(NamedTuple):
    key: str
    heading: str
    text_of: Callable[[float], str] = number
    is_interval: bool = False
    # If all rows agree in it, people read it once, below the table.
    is_setting: bool = False

    def text(self, cell: Cell) -> str:
        if isinstance(cell, tuple):
            return " to ".join(map(self.text_of, cell))
        return self.text_of(cell) if isinstance(cell, float) else "-" if cell is None else str(cell)


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[Cell]]
    # For people, below it.
    caption: str = ""
    # For programs, beside the rows.
    more: Mapping[str, object] = {}

    def for_people(self) -> "Table":
        """Without the columns that say nothing. Settings that all rows share join the caption."""
        kept, shared = [], [self.caption]
        for index, (column, cells) in enumerate(zip(self.columns, zip(*self.rows))):
            values = set(cells) - {None, ""}
            if not column.heading or not values or (column.key, values) == ("teams", {1}):
                continue
            if column.is_setting and len(set(cells)) == 1:
                shared.append(f"{column.heading}: {column.text(cells[0])}")
            else:
                kept.append(index)
        rows = [[row[index] for index in kept] for row in self.rows]
        return Table([self.columns[at] for at in kept], rows, "; ".join(filter(None, shared)))


CASE_COLUMNS = [
    Column("name", ""),
    Column("barrier", "barrier"),
    Column("wait", "wait"),
    *(Column(key, key, is_setting=True) for key in ("ranks", "teams", "placement", "pattern")),
]


# For a data frame. People read these in the caption or on the page.
ORIGIN_COLUMNS = [Column(key, "") for key in ("date", "host", "mpi_library")]


def case_cells(name: str, series: Series, scene: Scene) -> list[Cell]:
    return [
        name,
        series.name,
        series.wait,
        scene.ranks,
        scene.teams,
        scene.placement,
        scene.pattern,
    ]


def _drawn(table: Table, escape: Callable[[str], str], kind: str) -> tuple[str, str]:
    """The table and its caption."""
    from tabulate import tabulate  # Late, so that only exports need it.

    columns, rows, caption, _ = table.for_people()
    drawn = tabulate(
        [[escape(printable(at.text(cell))) for cell, at in zip(row, columns)] for row in rows],
        [escape(column.heading) for column in columns],
        kind,
        colalign=["left" if isinstance(cell, str) else "right" for cell in rows[0]],
        disable_numparse=True,
    )
    return drawn, escape(printable(caption))


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        # Not every dialect takes a backslash before the three letters that make HTML.
        return html.escape(re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text), quote=False)

    drawn, caption = _drawn(table, escape, "pipe")
    return f"{drawn}\n\n{caption}\n" if caption else f"{drawn}\n"


_LATEX = {letter: "\\" + letter for letter in "&%$#_{}"} | {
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


def _latex_letter(letter: str) -> str:
    if letter.isascii():
        return _LATEX.get(letter, letter)
    # Any other would stop pdflatex, unless the document loads fonts for it.
    accented = re.fullmatch(
        "[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]",
        unicodedata.normalize("NFD", letter),
    )
    known = (accented and letter < "\u0180") or letter in "ßøØæÆœŒłŁµ×°–—"
    return letter if known else f"(U+{ord(letter):04X})"


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        letters = unicodedata.normalize("NFC", text)
        return re.sub("-(?=-)", "-{}", "".join(map(_latex_letter, letters)))

    drawn, caption = _drawn(table, escape, "latex_raw")
    return f"{drawn}\n\\par {caption}\n" if caption else f"{drawn}\n"


def _csv(table: Table) -> str:
    def cells(cell: Cell, column: Column) -> Sequence[Cell]:
        if column.is_interval:
            return cell if isinstance(cell, tuple) else (None, None)
        # A spreadsheet would take it for a formula.
        return [
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell
        ]

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(
        column.key + end
        for column in table.columns
        for end in (("_low", "_high") if column.is_interval else ("",))
    )
    writer.writerows(
        [each for pair in zip(row, table.columns) for each in cells(*pair)] for row in table.rows
    )
    return text.getvalue()


def _json(table: Table) -> str:
    rows = [{column.key: cell for column, cell in zip(table.columns, row)} for row in table.rows]
    return json.dumps({"barrier_table": {"format": 1, "rows": rows, **table.more}}, indent=1) + "\n"


_WRITERS = {".md": _markdown, ".csv": _csv, ".tex": _latex, ".json": _json}


def add_option(parser: Parser) -> None:
    def checked(name: str) -> Path:
        if Path(name).suffix.lower() not in _WRITERS:
            raise UserError(
                f"cannot export to '{name}': its name must end in {', '.join(_WRITERS)}"
            )
        return Path(name)

    parser.options.add_argument(
        "--export",
        type=checked,
        action="append",
        default=[],
        metavar="FILE",
        help=f"Write the table as {', '.join(_WRITERS)}; repeatable",
    )


def write(paths: list[Path], tables: list[Table], inputs: list[Path]) -> None:
    """A file for people holds all `tables`, and one for programs the last."""
    for path in paths:
        if path.resolve() in {each.resolve() for each in inputs}:
            raise UserError(f"cannot export to '{path}': it is one of the files that are read")
    for path in paths:
        writer = _WRITERS[path.suffix.lower()]
        held = tables[-1:] if writer in (_csv, _json) else tables
        content = "\n".join(map(writer, held)).encode(errors="replace")
        try:
            path.write_bytes(content)
        except OSError as error:
            raise UserError(f"cannot export to '{path}': {error.strerror}") from error

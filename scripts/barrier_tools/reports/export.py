"""--export: a table as Markdown or LaTeX for people, or as CSV or JSON for programs."""

import csv
import html
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path

from barrier_tools.cli import Parser, UserError, printable
from barrier_tools.reports.latex import latex, latex_in_column
from barrier_tools.reports.table import Cell, Column, Table


def _markdown(table: Table) -> str:
    from tabulate import tabulate  # Imported here, so that only Markdown needs it.

    def escape(text: str) -> str:
        # Not every dialect of Markdown takes a backslash before <, > and &.
        return html.escape(re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", printable(text)), quote=False)

    columns, rows, caption, *_ = table.for_people()
    drawn = tabulate(
        [[escape(column.text(cell)) for cell, column in zip(row, columns)] for row in rows],
        [escape(column.heading) for column in columns],
        "pipe",
        colalign=["left" if isinstance(cell, str) else "right" for cell in rows[0]],
        disable_numparse=True,
    )
    return f"{drawn}\n\n{escape(caption)}\n" if caption else f"{drawn}\n"


def as_csv(table: Table) -> str:
    def as_text(cell: Cell) -> Cell:
        """A spreadsheet would take some texts for formulas."""
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell

    def cells(cell: Cell, column: Column) -> Sequence[Cell]:
        if column.is_interval:
            return cell if isinstance(cell, tuple) else (None, None)
        return [as_text(cell)]

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(
        as_text(column.key + end)
        for column in table.columns
        for end in (("_low", "_high") if column.is_interval else ("",))
    )
    writer.writerows(
        [each for pair in zip(row, table.columns) for each in cells(*pair)]
        for row in table.chosen_rows
    )
    return text.getvalue()


def _json(table: Table) -> str:
    rows = [
        {column.key: cell for column, cell in zip(table.columns, row)} for row in table.chosen_rows
    ]
    return json.dumps({"barrier_table": {"format": 1, "rows": rows, **table.more}}, indent=1) + "\n"


_WRITERS = {".md": _markdown, ".csv": as_csv, ".tex": latex, ".json": _json}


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


def write(
    paths: list[Path], tables: list[Table], inputs: list[Path], width_pt: float | None = None
) -> None:
    """Writes each of `paths` in the format of its suffix. Markdown and LaTeX hold all `tables`, and
    CSV and JSON the last. LaTeX that must fit `width_pt` holds the first."""
    for path in paths:
        if path.resolve() in {each.resolve() for each in inputs}:
            raise UserError(f"cannot export to '{path}': it is one of the files that are read")
    for path in paths:
        writer = _WRITERS[path.suffix.lower()]
        if writer is latex and width_pt:
            text = latex_in_column(tables[0], width_pt)
        else:
            text = "\n".join(map(writer, tables[-1:] if writer in (as_csv, _json) else tables))
        try:
            path.write_bytes(text.encode(errors="replace"))
        except OSError as error:
            raise UserError(f"cannot export to '{path}': {error.strerror}") from error

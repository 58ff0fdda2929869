"""A table of results, before it is written in any format."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from barrier_tools.cli import number
from barrier_tools.files.results import Interval, Scene, Series

Cell = str | int | float | Interval | None


class Column(NamedTuple):
    key: str
    heading: str
    text_of: Callable[[float], str] = number
    is_interval: bool = False
    # If all rows have the same value in such a column, it is shown once, below the table.
    is_setting: bool = False
    # Such a column belongs to the one before it, as an interval does, so the two are never split.
    is_attached: bool = False

    def text(self, cell: Cell) -> str:
        if isinstance(cell, tuple):
            return " to ".join(map(self.text_of, cell))
        return self.text_of(cell) if isinstance(cell, float) else "-" if cell is None else str(cell)


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[Cell]]
    # The caption stands below the table in Markdown and LaTeX.
    caption: str = ""
    # Further keys that JSON has beside the rows.
    more: Mapping[str, object] = {}
    # The indices of rows that the user did not choose, but that a reader needs, such as the
    # baseline.
    references: Collection[int] = ()
    # For a narrow table: each barrier's name without the part that all share, and a sentence that
    # names that part.
    abridged: tuple[Mapping[str, str], str] = ({}, "")

    @property
    def chosen_rows(self) -> list[list[Cell]]:
        return [row for index, row in enumerate(self.rows) if index not in self.references]

    def with_short_names(self) -> "Table":
        names, shared = self.abridged
        rows: list[list[Cell]] = [
            [
                names[str(cell)] if column.key == "barrier" and cell in names else cell
                for cell, column in zip(row, self.columns)
            ]
            for row in self.rows
        ]
        return self._replace(rows=rows, caption=f"{shared} {self.caption}".strip())

    def for_people(self) -> "Table":
        """Returns the table without its empty columns. Settings that all rows share join the
        caption."""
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
        return Table([self.columns[index] for index in kept], rows, "; ".join(filter(None, shared)))


CASE_COLUMNS = [
    Column("name", ""),
    Column("barrier", "barrier"),
    Column("wait", "wait"),
    *(Column(key, key, is_setting=True) for key in ("ranks", "teams", "placement", "pattern")),
]


# These columns are for a data frame. People find the same facts in the caption or on the page.
ORIGIN_COLUMNS = [Column(key, "") for key in ("date", "host", "mpi_library")]


def case_cells(name: str, series: Series, scene: Scene) -> list[Cell]:
    return [
        name,
        series.title or series.name,
        series.wait,
        scene.ranks,
        scene.teams,
        scene.placement,
        scene.pattern,
    ]

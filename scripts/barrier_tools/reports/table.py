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
    # If all rows agree in it, people read it once, below the table.
    is_setting: bool = False
    # It says more of the column before it, as an interval does, so the two are never parted.
    is_attached: bool = False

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
    # Rows that were not chosen, but that people need beside those that were.
    references: Collection[int] = ()
    # For a narrow table: the barriers' names without what all share, and words for that.
    abridged: tuple[Mapping[str, str], str] = ({}, "")

    @property
    def chosen_rows(self) -> list[list[Cell]]:
        return [row for at, row in enumerate(self.rows) if at not in self.references]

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
        series.title or series.name,
        series.wait,
        scene.ranks,
        scene.teams,
        scene.placement,
        scene.pattern,
    ]

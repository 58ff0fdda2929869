"""Reads a stored launch of a user's program, as a launch with one case."""

from pathlib import Path
from typing import Any

from barrier_tools.files.identity import Identity
from barrier_tools.files.records import field
from barrier_tools.files.results import (
    Case,
    Launch,
    LaunchWarning,
    Measure,
    Scene,
    Series,
    figure_in,
    require_format,
)

WALL_TIME = Measure("wall_s", "s")


def program_launch_from(path: Path, record: Any) -> Launch:
    require_format(record)
    program, *arguments = map(str, field(record, "program", list))
    regex, status = field(record, "figure_regex", str, ""), field(record, "status", str)
    higher = field(record, "higher_is_better", bool, False)
    measure = Measure("figure", "figure", higher) if regex else WALL_TIME
    what = f"the figure '{regex}', {'higher' if higher else 'lower'} is better"
    scene = Scene(field(record, "ranks", int), "", what if regex else "wall time")
    series = Series("", Path(program).name, "", "library")
    figures = {measure.key: figure_in(record[measure.key], measure.key)} if status == "ok" else {}
    name = f"{series.name} at {scene}"
    warnings = " ".join(f"{each}." for each in field(record, "warnings", list, []))
    date, identity = field(record, "date", str, ""), Identity.read(record.get("identity"))
    return Launch(
        path=path,
        complete=status == "ok",
        date=date,
        identity=identity,
        fingerprint=f"{date} {record.get('wall_s')}" if identity else "",
        figure_line=field(record, "figure_line", str, ""),
        host=field(record, "host", str, ""),
        environment=field(record, "environment", dict, {}) | {"arguments": arguments},
        warnings={"drop-in": LaunchWarning(warnings, frozenset())} if warnings else {},
        cases=[
            Case(name, series, scene, status, field(record, "reason", str, ""), figures, measure)
        ],
        of_program=True,
    )

"""The tables that barrier-plot exports, and that its page shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy

from barrier_tools.cli import UserError, listed, number, percent
from barrier_tools.files import environment
from barrier_tools.files.maps import NodeMap, Tables
from barrier_tools.files.predictions import Level, Prediction
from barrier_tools.files.profiles import Profile
from barrier_tools.files.results import Scene, Series
from barrier_tools.plot.changes import change_of
from barrier_tools.plot.names import short_names
from barrier_tools.plot.report import Report
from barrier_tools.plot.selection import Selection
from barrier_tools.reports.answer import wins_in
from barrier_tools.reports.table import (
    CASE_COLUMNS,
    ORIGIN_COLUMNS,
    Cell,
    Column,
    Table,
    case_cells,
)
from barrier_tools.statistics.summary import ResultSet, Summary, views_of

# A speed-up may be this many times the quotient of the two medians before a reader would wonder.
_QUOTIENT_WITHIN = 1.1
_PREDICTED = "predicted, not measured"


def _troubles(summary: Summary) -> list[str]:
    """The words that a case's row must carry, such as "hung" or "oversubscribed"."""
    status = (summary.fault or summary.case).status
    troubles = [status] if status != "ok" and (summary.fault or not summary.timed) else []
    return troubles + summary.troubles + (["includes noise"] if summary.has_noise_in_it else [])


def _remark(summary: Summary, baseline: Summary | None) -> str:
    """The last cell of a case's row: its troubles, and why its speed-up may look wrong."""
    remarks = _troubles(summary)
    speedup, ns = summary.median("speedup"), summary.median()
    if speedup and ns and baseline:
        quotient = (baseline.median() or 0) / ns
        if max(speedup / quotient, quotient / speedup) > _QUOTIENT_WITHIN:
            remarks.append(
                f"speed-up is paired by round; the times' quotient is {number(quotient)}"
            )
    return ", ".join(remarks)


def _predictions(report: Report) -> Iterator[tuple[str, Prediction]]:
    """The predictions that the report shows, each with the name of its file."""
    for file in report.predictions:
        yield from (
            (file.name, prediction)
            for prediction in file.predictions
            if report.selection.takes(prediction)
        )


def _listed(results: ResultSet, scene: Scene) -> list[Summary]:
    """Returns the chosen cases, with or without a time, and the baseline of their speed-ups."""
    return list(
        dict.fromkeys([*results.with_baseline(scene), *results.by_scene.get(scene, {}).values()])
    )


def of_cases(scenes: Iterable[tuple[ResultSet, Scene]]) -> Table:
    """The table of the measured cases in these scenes."""
    rows: list[list[Cell]] = []
    references = set()
    for results, scene in scenes:
        baseline = results.baseline(scene)
        for summary in _listed(results, scene):
            if summary.case.series not in results.by_scene[scene]:
                references.add(len(rows))
            case = summary.fault or summary.case
            row: list[Cell] = [results.label, *case_cells(case.name, case.series, scene)]
            row.append(len(summary.timed))
            for estimate in (summary.estimate(), summary.estimate("speedup")):
                row += estimate or (None, None)
            first = results.by_name.get(summary.case.same_as)
            chosen = ", ".join(dict.fromkeys(each.chosen for each in summary.cases if each.chosen))
            row += [_remark(summary, baseline), summary.median("predicted_ns")]
            row += [
                summary.case.same_as or None,
                first.case.series.title or first.case.series.name if first else "",
            ]
            rows.append(row + [chosen or None, case.reason, *environment.origin(results.launches)])
    columns = [
        Column("set", "set", is_setting=True),
        *CASE_COLUMNS,
        Column("launches", "launches", is_setting=True),
        Column("median_ns", "median ns"),
        Column("ci_ns", "95% interval", is_interval=True),
        Column("speedup", "speed-up"),
        Column("speedup_ci", "95% interval", is_interval=True),
        Column("remark", "remark"),
        Column("predicted_ns", "predicted ns"),
        Column("same_as", ""),
        Column("same_barrier", "same as"),
        Column("chosen", ""),
        Column("reason", "reason"),
        *ORIGIN_COLUMNS,
    ]
    return Table(columns, rows, references=references)


def of_launches(sets: list[ResultSet], selection: Selection) -> Table:
    """A row for each launch and case, for a data frame. A launch that crashed has one row."""
    rows: list[list[Cell]] = []
    figures = ("median_ns", "speedup", "handover_ns", "noise_share", "wall_s", "figure")
    for results in sets:
        for launch in {
            launch.path: launch for launch in results.launches + results.failed_tries
        }.values():
            start: list[Cell] = [results.label, launch.path.name, launch.turn]
            origin = environment.origin([launch])
            for case in launch.cases:
                if launch.of_program or selection.takes(case):
                    row = start + case_cells(case.name, case.series, case.scene)
                    rows.append(
                        row + [*map(case.figures.get, figures), case.status, case.reason, *origin]
                    )
            if launch.crash:
                blanks: list[Cell] = [None] * (len(CASE_COLUMNS) + len(figures))
                rows.append([*start, *blanks, "failed", launch.crash, *origin])
    columns = [
        Column("set", "set", is_setting=True),
        Column("launch", "launch"),
        Column("turn", ""),
    ]
    columns += [*CASE_COLUMNS, *(Column(key, key) for key in (*figures, "status", "reason"))]
    return Table(columns + ORIGIN_COLUMNS, rows)


def _winners(report: Report) -> list[dict[str, object]]:
    """Returns the winners for JSON. A record names its set, placement and teams only if those
    differ between records."""
    found = [
        (
            {"set": results.label, "placement": win.scene.placement, "teams": win.scene.teams},
            {"ranks": win.scene.ranks, "pattern": win.scene.pattern, "names": list(win.cases)},
        )
        for results in report.sets
        for view in views_of(results.scenes)
        for win in wins_in(results, view)
    ]
    return [
        {
            key: value
            for key, value in where.items()
            if any(other[key] != value for other, _ in found)
        }
        | win
        for where, win in found
    ]


def _with_predictions(report: Report) -> Table:
    """The table of all measured cases, with a further row for each prediction."""
    table = of_cases((each, scene) for each in report.sets for scene in each.by_scene)
    for name, each in _predictions(report):
        case = f"{each.series.name}/ranks:{each.scene.ranks}/{each.scene.placement}/predicted"
        row: list[Cell] = [name, *case_cells(case, each.series, each.scene), *[None] * 5]
        table.rows.append(row + [_PREDICTED, each.ns, None, "", None, "", "", "", ""])
    return table


def by_ranks(report: Report) -> Table:
    """Returns the table as papers print it: a row for each barrier, and a column for each rank
    count."""
    times: dict[tuple[str, Scene, Series], dict[int, float | None]] = defaultdict(dict)
    remarks: dict[tuple[str, Scene, Series], dict[str, list[str]]] = defaultdict(dict)
    unchosen = set()
    for results in report.sets:
        for scene in (scene for view in views_of(results.scenes) for scene in reversed(view)):
            for summary in _listed(results, scene):
                key = (results.label, scene._replace(ranks=0), summary.case.series)
                times[key][scene.ranks] = summary.median()
                if summary.case.series not in results.by_scene[scene]:
                    unchosen.add(key)
                for trouble in _troubles(summary):
                    remarks[key].setdefault(trouble, []).insert(0, str(scene.ranks))
    for name, each in sorted(
        _predictions(report), key=lambda pair: (-pair[1].scene.ranks, pair[1].ns)
    ):
        key = (name, each.scene._replace(ranks=0), each.series)
        times[key][each.scene.ranks] = each.ns
        remarks[key][_PREDICTED] = []

    origins = {each.label: environment.origin(each.launches) for each in report.sets}
    counts = sorted({ranks for row in times.values() for ranks in row})
    rows: list[list[Cell]] = []
    for key, row in times.items():
        label, scene, series = key
        remark = "; ".join(
            words + f" at {listed(where)}" if 0 < len(where) < len(row) else words
            for words, where in remarks[key].items()
        )
        setting: list[Cell] = [label, scene.teams, scene.placement, scene.pattern]
        origin = origins.get(label, [""] * len(ORIGIN_COLUMNS))
        rows.append([*setting, series.label, *map(row.get, counts), remark, *origin])
    columns = [
        *(Column(key, key, is_setting=True) for key in ("set", "teams", "placement", "pattern")),
        Column("barrier", "barrier"),
        *(Column(f"ns_at_{ranks}", str(ranks)) for ranks in counts),
        Column("remark", "remark"),
        *ORIGIN_COLUMNS,
    ]
    references = {index for index, key in enumerate(times) if key in unchosen}
    abridged = _abridged(series for _, _, series in times)
    return Table(columns, rows, "Median ns by rank count", {}, references, abridged)


def _abridged(barriers: Iterable[Series]) -> tuple[dict[str, str], str]:
    """A short name for each barrier's label, and the settings that all of them share."""
    names, shared = short_names(barriers)
    return {series.label: name for series, name in names.items()}, shared


def by_sets(report: Report) -> Table:
    """A row for each case, and a column for each set with its change against the first."""
    first, *later = report.sets
    cases: dict[tuple[Series, Scene], dict[ResultSet, Summary]] = defaultdict(dict)
    # A barrier's rank counts stand together, where its largest one came.
    places: dict[tuple[Series, Scene], int] = {}
    for scene in (scene for view in report.views for scene in reversed(view)):
        for results in report.sets:
            for each in _listed(results, scene):
                cases[each.case.series, scene][results] = each
                places.setdefault((each.case.series, scene._replace(ranks=0)), len(places))
    rows: list[list[Cell]] = []
    for series, scene in sorted(
        cases, key=lambda key: (places[key[0], key[1]._replace(ranks=0)], key[1])
    ):
        row: list[Cell] = [scene.teams, scene.placement, scene.pattern, series.label, scene.ranks]
        remarks = []
        for results in report.sets:
            summary = cases[series, scene].get(results)
            row.append(summary.median() if summary else None)
            if results is not first:
                change = change_of(first, results, scene, series)
                row += [100 * (change.ratio - 1), change.verdict] if change else [None, None]
            remarks += [
                f"{trouble} in {results.label}"
                for trouble in (_troubles(summary) if summary else [])
            ]
        rows.append([*row, "; ".join(remarks)])
    keys = ("teams", "placement", "pattern", "barrier", "ranks")
    columns = [Column(key, key, is_setting=True) for key in keys]
    columns.append(Column(f"ns_in_{first.label}", first.label))
    for results in later:
        columns += [
            Column(f"ns_in_{results.label}", results.label),
            Column(
                f"change_percent_in_{results.label}",
                "change",
                lambda change: percent(1 + change / 100),
                is_attached=True,
            ),
            Column(f"verdict_in_{results.label}", ""),
        ]
    caption = f"Median ns by set, and the change against {first.label}"
    abridged = _abridged(series for series, _ in cases)
    return Table([*columns, Column("remark", "remark")], rows, caption, abridged=abridged)


def of_map(node: NodeMap, times: Tables) -> Table:
    """A row for each level, with the pairs of CPUs that share no nearer one."""
    rows: list[list[Cell]] = []
    for what, table in times.items():
        left = numpy.isfinite(table)
        for level in [*node.levels, Level("all pairs", [list(range(len(table)))])]:
            shares = numpy.zeros_like(left)
            for group in level.groups:
                cpus = [cpu for cpu in group if cpu < len(table)]
                shares[numpy.ix_(cpus, cpus)] = True
            if (values := table[left & shares]).size:
                figures = (values.min(), numpy.median(values), values.max())
                rows.append([what, level.name, values.size // 2, *map(float, figures)])
            left &= ~shares
    columns = [Column("what", "one way"), Column("level", "within"), Column("pairs", "pairs")]
    columns += [Column(f"{key}_ns", f"{key} ns") for key in ("least", "median", "most")]
    return Table(columns, rows, f"Latencies of {node.title}")


def at_a_glance(report: Report) -> list[Table]:
    """Returns the table that sums up several sets, or else several rank counts. There is none for
    one set at one rank count."""
    if len(report.sets) > 1:
        return [by_sets(report)]
    table = by_ranks(report)
    return [table] if sum(column.key.startswith("ns_at_") for column in table.columns) > 1 else []


def of_sites(profiles: list[Profile]) -> Table:
    """The table of the profiles' call sites."""
    columns = [
        Column("profile", "profile", is_setting=True),
        Column("where", "site"),
        Column("calls", "calls"),
        Column("imbalance_ns", "imbalance ns"),
        Column("barrier_ns", "own time ns"),
        Column("came_last", "came last"),
        Column("p50_ns", "own time: median ns"),
        Column("p99_ns", "99% within"),
    ]
    rows: list[list[Cell]] = []
    for profile, site in ((each, site) for each in profiles for site in each.sites):
        blame = site.lateness_ns or site.last_arrivals
        worst = sorted(blame, key=blame.__getitem__, reverse=True)[:3]
        last = "; ".join(f"rank {rank}: {site.last_arrivals.get(rank, 0):,.0f}" for rank in worst)
        times = (site.times[part] for part in ("imbalance_ns", "barrier_ns"))
        rows.append([profile.title, site.where, site.calls, *times, last, site.p50_ns, site.p99_ns])
    return Table(columns, rows)


def to_export(report: Report, only: str | None) -> list[Table]:
    """Returns the tables to export, from the one that sums up to the one that has every case.
    `only` is the value of --table."""
    if only == "launches":
        table = of_launches(report.program_sides + report.sets, report.selection)
        if not table.rows:
            raise UserError("--table launches needs timed runs")
        return [table]
    if report.program_tables and not report.sets:
        return report.program_tables
    if only == "sets" and len(report.sets) < 2:
        raise UserError("--table sets needs timed runs of two sets or more")
    cases = _with_predictions(report)
    if not cases.rows:
        tables = [of_sites(report.profiles)]
    elif only in ("ranks", "sets"):
        tables = [by_ranks(report) if only == "ranks" else by_sets(report)]
    else:
        tables = [cases] if only else [*at_a_glance(report), cases]
    if not tables[-1].rows:
        raise UserError("--export needs timed runs, predictions, or a profile with barriers")
    more = {"winners": _winners(report)}
    return [table._replace(more=more) for table in tables]

"""index.html: one file that needs no network. templates/ has its text, look and controls."""

import base64
import re
import shlex
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import jinja2

from barrier_tools.cli import printable
from barrier_tools.files import environment
from barrier_tools.files.identity import differences
from barrier_tools.files.results import Launch
from barrier_tools.plot import tables
from barrier_tools.plot.glossary import glossary
from barrier_tools.plot.report import Report
from barrier_tools.plot.sheet import Reading, Sheet
from barrier_tools.reports.answer import answer
from barrier_tools.reports.export import as_csv
from barrier_tools.reports.latex import latex_in_column
from barrier_tools.reports.table import Cell, Column, Table
from barrier_tools.statistics.summary import ResultSet, headline_scene

# 8 cm, which fits a column of most two-column papers.
_COLUMN_PT = 227

# The sections in the page's order, each with what its figures do not say themselves.
SECTIONS = {
    "Your program": "",
    "Scaling": "",
    "Ranking": "At the most ranks that had a CPU each. barrier-plot --ranks chooses another count.",
    "The whole catalogue": "",
    "Arrival patterns": "Ranks seldom arrive together, and that can change the ranking.",
    "Tails": "Single calls, with whatever noise struck them.",
    "Parameters": "",
    "Waits": "A wait that leaves the CPU to others pays for it in time.",
    "Launch by launch": "",
    "Hosts": "A marker for each launch, and the slowest host first.",
    "Profile": "A faster barrier shortens only the barrier's own time. The rest needs balance.",
    "Predicted against measured": "The model knows only the map that the run was given.",
    "Map": "CPUs are ordered so that those which share a level stand together.",
    "Predicted scaling": "For barriers back to back.",
    "Predicted schedules": "One barrier that all ranks enter together, as the model plays it.",
}


class Picture(NamedTuple):
    """A drawn figure, as the HTML report holds it."""

    section: str
    name: str
    title: str
    svg: str
    inches: float
    series: list[str]
    readings: list[Reading]
    # The caption is empty if the image itself holds it.
    caption: str
    downloads: dict[str, str]


def _download(content: bytes) -> str:
    """Returns an address that holds the file itself, so that a lone copy of the page is whole."""
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def _downloads_of(table: Table) -> dict[str, str]:
    """The table's text in each format that the page offers for download."""
    texts = {
        "csv": as_csv(table._replace(references=())),
        "tex": latex_in_column(table, _COLUMN_PT),
    }
    return {kind: _download(text.encode(errors="replace")) for kind, text in texts.items()}


def picture_of(section: str, sheet: Sheet, stem: Path) -> Picture:
    """Reads the SVG that was saved, and gives it ids of its own so that it can stand beside others
    in a page."""
    root = ElementTree.parse(f"{stem}.svg").getroot()
    for unwanted in ("{*}metadata", "{*}defs"):
        root.remove(next(root.iterfind(unwanted)))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
        if series := re.match(r"series-(\d+)", attributes.get("id", "")):
            attributes["data-series"] = series[1]
        for key in attributes.keys() & {"id", "href", "clip-path"}:
            attributes[key] = re.sub(r"^(url\(#|#|(?!data:))", rf"\1{stem.name}-", attributes[key])
        element.attrib = attributes
    svg = ElementTree.tostring(root, "unicode")
    return Picture(
        section,
        stem.name,
        sheet.title,
        svg,
        sheet.figure.get_figwidth(),
        sheet.series,
        sheet.readings(),
        sheet.caption if sheet.size else "",
        {kind: _download(Path(f"{stem}.{kind}").read_bytes()) for kind in ("pdf", "svg", "png")},
    )


def _cpu_list(cpus: Sequence[int]) -> str:
    """Formats CPUs as in "0-3, 8"."""
    runs = [
        [cpu for _, cpu in run]
        for _, run in groupby(enumerate(cpus), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def _placement_table(sets: list[ResultSet]) -> Table:
    rows: dict[tuple[Cell, ...], list[Cell]] = {}
    for results in sets:
        for scene, summaries in results.by_scene.items():
            summary = next(iter(summaries.values()))
            cpus = _cpu_list(summary.case.cpus)
            if summary.oversubscribed:
                cpus += " (oversubscribed)"
            key = (results.label, scene.ranks, scene.setting)
            rows[key] = [*key, cpus, results.core_to_core_ns(scene)]
    columns = [Column(key, key, is_setting=True) for key in ("set", "ranks", "placement")]
    columns += [Column("cpus", "CPUs by rank"), Column("handover_ns", "core-to-core ns")]
    return Table(columns, list(rows.values()))


def _environment_table(sets: list[ResultSet]) -> Table:
    fields = [
        environment.describe(each.launches) | {"command": environment.command(each.launches[0])}
        for each in sets
    ]
    identities = [each.launches[0].identity for each in sets]
    pairs = pairwise(filter(None, identities))
    differing = dict.fromkeys(each.name for pair in pairs for each in differences(*pair))
    for own, identity in zip(fields, identities):
        files = identity.files_by_title if identity else {}
        own |= {title: ", ".join(map(str, files[title])) for title in differing if title in files}
    keys = dict.fromkeys(key for each in fields for key, value in each.items() if value)
    return Table(
        [Column(heading, heading) for heading in ("field", *(each.label for each in sets))],
        [[key, *(each.get(key, "") for each in fields)] for key in keys],
    )


def _library_table(launch: Launch) -> Table:
    results = ResultSet("the library's barriers", [launch])
    return tables.of_cases((results, scene) for scene in results.by_scene)


def _tables(report: Report) -> list[Table]:
    """Returns the table that sums up, and then a full table for each set and view at one rank
    count."""
    scenes = [headline_scene(report.sets, view) for view in report.views]
    return tables.at_a_glance(report) + [
        tables.of_cases([(results, scene)]) for scene in scenes for results in report.sets
    ]


def render_page(report: Report, title: str, pictures: list[Picture], left_out: list[str]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters["shell_word"] = lambda value: shlex.quote(str(value))
    sets = report.sets
    return templates.get_template("page.html").render(
        title=title,
        report=report,
        answer=answer,
        platform=environment.platform,
        library_table=_library_table,
        downloads_of=_downloads_of,
        glossary=glossary(sets),
        pictures=pictures,
        sections=SECTIONS,
        left_out=left_out,
        figures=report.program_tables
        + _tables(report)
        + [tables.of_sites([each]) for each in report.profiles]
        + [tables.of_map(*each) for each in report.maps],
        library_warnings=lambda launch: ResultSet("", [launch]).warnings(),
        warnings=[f"{each.label}: {text}" for each in sets for text in each.warnings()],
        setup={
            "Placement": _placement_table(sets),
            "Environment": _environment_table(report.program_sides + sets),
        },
    )

"""barrier-plot: images, a page and tables from result files."""

import argparse
import re
import warnings
from pathlib import Path

# This must come before any other import of matplotlib.
from barrier_tools.plot.surroundings import matplotlib

from barrier_tools.cli import Parser, UserError, counted, listed, note, print_wrapped, printable
from barrier_tools.plot import selection, tables
from barrier_tools.plot.charts import MOST_FIGURES, Chart, plan_charts
from barrier_tools.plot.page import picture_of, render_page
from barrier_tools.plot.report import Report
from barrier_tools.plot.sheet import Paper
from barrier_tools.reports import export
from barrier_tools.reports.answer import answer

_INCHES = {"cm": 1 / 2.54, "mm": 1 / 25.4, "in": 1, "pt": 1 / 72}


def _size(text: str) -> tuple[float, float]:
    """Reads the value of --size, and returns the width and the height in inches."""
    number, unit = r"(\d*\.?\d+) *", f"({'|'.join(_INCHES)})"
    found = re.fullmatch(f"{number}{unit}? *[x×] *{number}{unit}", text.strip().lower())
    if not found:
        raise UserError(
            f"--size takes WIDTHxHEIGHT in {listed(list(_INCHES))}, as in 8x6cm; not '{text}'"
        )
    width, height = (
        float(found[1]) * _INCHES[found[2] or found[4]],
        float(found[3]) * _INCHES[found[4]],
    )
    if not (5 <= round(width * 2.54, 1) <= 200 and 4 <= round(height * 2.54, 1) <= 200):
        raise UserError(f"--size takes 5x4cm to 200x200cm; not '{text}'")
    return width, height


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser(
        arguments,
        "barrier-plot FILE_OR_DIR ... [OPTIONS]",
        "Draw results, maps, predictions or profiles as PNG, SVG, PDF and index.html.",
        "barrier-plot study -o report",
        "barrier-plot study -a tuned,tree -t shm --size 8x6cm --export table.tex",
    )
    add, rare = parser.options.add_argument, parser.rare
    add("inputs", type=Path, nargs="+", metavar="FILE_OR_DIR", help=argparse.SUPPRESS)
    add("-o", "--out", type=Path, default=Path("plots"), metavar="DIR", help="[plots]")
    selection.add_options(parser)
    add("--baseline", metavar="NAME", help="What speed-ups refer to, as in tree/shm")
    add(
        "--rename",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="A barrier or a set; repeatable",
    )
    add("--title", metavar="TEXT", help='Of the page and the figures; "" for none')
    add("--size", type=_size, help="Of each figure, such as 8x6cm or 3.3x2.5in")
    export.add_option(parser)
    add(
        "--table",
        choices=("cases", "ranks", "sets", "launches"),
        help=rare("Export a row for each case, cases by rank counts or by sets, or each launch"),
    )
    return parser.read(arguments)


def _left_out(report: Report, charts: list[Chart]) -> list[str]:
    """Returns sentences on what is not drawn, given the `charts` that were planned and dropped."""
    lines = []
    if charts:
        lines.append(
            f"Not drawn, being like another pattern's or past the limit of {MOST_FIGURES} figures: "
            f"{listed([each.name for each in charts], 12)}. To get one, choose with --pattern, or "
            "give fewer placements"
        )
    if any(
        scene.ranks == 1 and scene not in results.scenes
        for results in report.sets
        for scene in results.by_scene
    ):
        lines.append("One rank waits for nobody, so it is in no plot or answer; --ranks 1 draws it")
    return lines


def main(arguments: list[str], programs: Path) -> int:
    options = parse(arguments)
    paper = Paper(options.title, options.size)
    matplotlib.rcParams.update(paper.settings())
    warnings.filterwarnings("ignore", "Glyph .* missing")
    report = Report(options, programs)
    exports = tables.to_export(report, options.table) if options.export else []
    charts, past_limit = plan_charts(report)
    if not (charts or report.profiles or exports or any(each.findings() for each in report.sets)):
        lack = "too few predictions" if report.predictions else "no timed case"
        raise UserError(f"'{options.inputs[0]}' has {lack}, so there is nothing to plot")
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot write to '{options.out}': {error.strerror}") from error
    export.write(options.export, exports, report.files, options.size and 72 * options.size[0])

    pictures = []
    for chart in charts:
        sheet = chart.drawn_on(paper)
        sheet.save(options.out / chart.name)
        if options.size and sheet.caption:
            note(f"{chart.name}.txt: {sheet.caption}")
        pictures.append(picture_of(chart.section, sheet, options.out / chart.name))
    left_out = _left_out(report, past_limit)
    page = options.out / "index.html"
    title = options.title or "barrier-bench report"
    page.write_text(render_page(report, title, pictures, left_out), encoding="utf-8")

    for hosts in report.host_groups:
        note(f"{hosts.label} has launches of several hosts. {hosts.answer()}")
    for line in left_out:
        note(line)
    for line in report.program_answer + report.comparison():
        print_wrapped(line)
    for results in report.sets:
        for line in [f"FOUND: {each}." for each in results.findings()] + answer(results):
            print_wrapped(f"{results.label}: {line}" if len(report.sets) > 1 else line)
    print(
        f"Wrote {counted(len(pictures), 'plot')} as PNG, SVG and PDF. Open {printable(str(page))}"
    )
    return 0

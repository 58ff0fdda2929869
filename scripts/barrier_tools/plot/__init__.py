"""barrier-plot: images and a page from result files."""

import argparse
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import matplotlib

from barrier_tools import export
from barrier_tools.cli import UserError, note, printable
from barrier_tools.hosts import Hosts
from barrier_tools.inputs import Inputs, read_inputs
from barrier_tools.model_files import map_from_csv
from barrier_tools.plot import charts, style
from barrier_tools.plot.charts import Chart
from barrier_tools.plot.page import Picture, render_page
from barrier_tools.plot.sets import MOST_SETS, gather_hosts, gather_sets
from barrier_tools.plot.tables import table_of
from barrier_tools.summary import ResultSet


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="barrier-plot",
        description="Writes plots as PNG, SVG and PDF, and an index.html that holds them all. "
        "Launches with the same --label, or else from the same folder, make one set; "
        "several sets stand side by side. A file may also be a profile, a map, or what "
        "`explain --json` printed.",
        epilog="Example: barrier-plot results/mpich results/open-mpi -o results/report",
    )
    parser.add_argument("inputs", type=Path, nargs="+", metavar="FILE_OR_DIR")
    parser.add_argument(
        "-o", "--out", type=Path, default=Path("plots"), metavar="DIR", help="default: plots"
    )
    export.add_option(parser)
    return parser.parse_intermixed_args(arguments)


def all_charts(inputs: Inputs, sets: list[ResultSet], fleets: list[Hosts]) -> Iterator[Chart]:
    return chain(
        charts.make_charts(sets),
        charts.host_charts(fleets),
        charts.map_charts(inputs.maps),
        charts.prediction_charts(inputs.predictions),
        charts.profile_charts(inputs.profiles),
    )


def _save(chart: Chart, folder: Path) -> Picture:
    for kind, no_date in (("png", {}), ("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
        chart.figure.savefig(folder / f"{chart.name}.{kind}", metadata=no_date)
        chart.figure.set_layout_engine("none")  # Laying out is the slow part; once is enough.
    svg = (folder / f"{chart.name}.svg").read_bytes()
    return Picture(chart.section, chart.caption, svg, chart.figure.get_figwidth())


def main(arguments: list[str], programs: Path) -> int:
    options = _parse(arguments)
    matplotlib.rcParams.update(style.SETTINGS)
    warnings.filterwarnings("ignore", "Glyph .* missing")
    inputs = read_inputs(options.inputs)
    inputs.maps += [map_from_csv(path, programs) for path in inputs.csv_maps]
    sets = gather_sets(inputs.launches)
    fleets = gather_hosts(sets)
    if len(inputs.profiles) > MOST_SETS:
        raise UserError(f"at most {MOST_SETS} profiles fit side by side")
    table = table_of(sets, inputs.profiles) if options.export else None
    # What is refused shows by the first, before anything is written.
    drawn = all_charts(inputs, sets, fleets)
    first = list(islice(drawn, 1))
    if not first and not inputs.profiles:
        lack = "too few predictions" if inputs.predictions else "no timed case"
        raise UserError(f"'{options.inputs[0]}' has {lack}, so there is nothing to plot")
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot write to '{options.out}': {error.strerror}") from error
    if table:
        export.write(options.export, table, inputs.files)

    pictures = [_save(chart, options.out) for chart in chain(first, drawn)]
    page = options.out / "index.html"
    page.write_text(render_page(inputs, sets, fleets, pictures), encoding="utf-8")
    for hosts in fleets:
        note(f"{hosts.label} has launches of several hosts. {hosts.answer()}")
    print(f"Wrote {len(pictures)} plots as PNG, SVG and PDF. Open {printable(str(page))}")
    return 0

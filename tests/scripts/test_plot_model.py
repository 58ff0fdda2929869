"""barrier-plot on maps and predictions."""

import json

import made_up
import pytest
from conftest import BENCH, BUILD, refusal, run, succeeds
from made_up import charts

from barrier_tools.model_files import map_from_csv

PLOT = BUILD / "barrier-plot"
# The even CPUs make one package, and the odd ones another.
ROWS = [[], [200], [30, 200], [200, 30, 200]]


@pytest.fixture
def explained(tmp_path):
    def write(*options):
        (tmp_path / "map.csv").write_text("".join(",".join(map(str, row)) + ",\n" for row in ROWS))
        machine = ["--topology", "pack:2 core:2 pu:1(indexes=0,2,1,3)", "--placement", "spread"]
        done = succeeds(run(BENCH, "explain", "--json", *machine, *options, cwd=tmp_path))
        (tmp_path / "explained.json").write_text(done.stdout)
        return tmp_path / "explained.json"

    return write


def test_a_heat_map_puts_a_levels_cpus_together_and_outlines_them(tmp_path):
    level = {"name": "Package", "groups": [[0, 2], [1, 3]], "pairs": 2, "measured": 1}
    found = {"format": 1, "label": "<b>", "warnings": [], "levels": [level]}
    found |= {"handover_ns": ROWS, "message_ns": ROWS}
    (tmp_path / "map.json").write_text(json.dumps({"barrier_map": found}))
    figure = charts(tmp_path / "map.json")["map"]
    axes = figure.axes[0]
    assert list(axes.images[0].get_array()[0][1:]) == [30, 200, 200]
    assert [patch.get_xy() for patch in axes.patches] == [(-0.5, -0.5), (1.5, 1.5)]
    assert any("estimated" in text.get_text() for text in figure.texts)


def test_predicted_curves_are_dashed_and_a_schedule_has_every_signal(explained):
    figures = charts(explained("-a", "linear", "--ranks", "2,4", "--latencies", "map.csv"))
    scaling = figures["predicted-scaling"]
    assert "Predictions" in scaling.texts[0].get_text()
    curve = scaling.axes[0].lines[0]
    assert (curve.get_linestyle(), curve.get_ydata()[0]) == ("--", 800)
    (axes,) = figures["schedule"].axes
    assert len(axes.collections[0].get_segments()) == 6
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0", "2", "1", "3"]


def test_a_page_needs_no_timed_run_but_needs_predictions(explained, tmp_path):
    assert "--latencies" in refusal(run(PLOT, explained("-a", "tree"), "-o", tmp_path / "plots"))
    succeeds(run(PLOT, tmp_path / "map.csv", "-o", tmp_path / "plots"))
    assert '<h2 id="map">' in (tmp_path / "plots/index.html").read_text()


def test_barrier_plot_reads_a_csv_just_as_explain_does(tmp_path):
    path = tmp_path / "map.csv"
    path.write_text("sep=;\r\n200\r\n\r\n30,5;200\r\n", encoding="utf-16")
    (table,) = map_from_csv(path, BUILD).tables.values()
    assert table == {(1, 0): 200, (2, 0): 30.5, (2, 1): 200}
    path.write_text(",\nfast,\n")
    ours, explains = refusal(run(PLOT, path)), refusal(run(BENCH, "explain", "--latencies", path))
    assert ours.replace("barrier-plot", "barrier-bench") == explains


def test_predictions_are_drawn_against_measurements(tmp_path):
    cases = [made_up.case("tree", 60, predicted_ns=50), made_up.case("mpi-barrier", 700, "mpi")]
    (axes,) = charts(made_up.write(tmp_path / "run.json", cases))["predicted-measured"].axes
    assert axes.lines[0].get_xydata().tolist() == [[60, 50]] and len(axes.lines) == 2

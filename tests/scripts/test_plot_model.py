"""barrier-plot on maps and predictions."""

import json
import re

import made_up
import pytest
from conftest import BENCH, BUILD, refusal, run, succeeds
from made_up import caption, charts, curves, names_on, report_of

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
    assert "predictions, and no measurements" in caption(scaling)
    assert curves(scaling.axes[0], "--")[0][0] == [2, 800] and not curves(scaling.axes[0])
    (axes,) = figures["schedule"].axes
    assert len(axes.collections[0].get_segments()) == 6
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0", "2", "1", "3"]


def test_a_page_needs_no_timed_run_but_needs_predictions(explained, tmp_path):
    assert "--latencies" in refusal(run(PLOT, explained("-a", "tree"), "-o", tmp_path / "plots"))
    succeeds(run(PLOT, tmp_path / "map.csv", "-o", tmp_path / "plots"))
    assert 'id="figure-map"' in (tmp_path / "plots/index.html").read_text()


def test_barrier_plot_reads_a_csv_just_as_explain_does(tmp_path):
    path = tmp_path / "map.csv"
    path.write_text("sep=;\r\n200\r\n\r\n30,5;200\r\n", encoding="utf-16")
    ((_, tables),) = report_of(path).maps
    (table,) = tables.values()
    assert [table[1, 0], table[2, 0], table[2, 1], len(table)] == [200, 30.5, 200, 3]
    path.write_text(",\nfast,\n")
    ours, explains = refusal(run(PLOT, path)), refusal(run(BENCH, "explain", "--latencies", path))
    assert ours.replace("barrier-plot", "barrier-bench") == explains


def test_predictions_are_drawn_against_measurements(tmp_path):
    cases = [made_up.case("tree", 60, predicted_ns=50), made_up.case("mpi-barrier", 700, "mpi")]
    figure = charts(made_up.write(tmp_path / "run.json", cases))["predicted-measured"]
    assert curves(figure.axes[0], "None") == [[[60, 50]]]
    assert "No prediction for mpi-barrier/mpi" in caption(figure)


@pytest.mark.parametrize("other", [{}, {"mpi_version": "1.0"}, {"topology": "2 cores"}])
def test_predictions_continue_the_lines_of_their_own_machine_and_library(
    explained, tmp_path, other
):
    predicted = explained("--ranks", "2,4", "--latencies", "map.csv")
    library = json.loads(predicted.read_text())[-1]
    name, version = library["library"].partition(" (")[0].rsplit(" ", 1)
    environment = {"topology": library["topology"], "mpi_library": name, "mpi_version": version}
    cases = [
        made_up.case("tree", 700),
        made_up.case("pthread", 300),
        made_up.case("mpi-barrier", 2000, "mpi"),
    ]
    for each in cases:
        each["placement"] = "spread"
    figures = charts(
        made_up.write(tmp_path / "run.json", cases, "", environment | other), predicted
    )
    if "topology" in other:
        assert "scaling" not in figures and "another machine" in caption(
            figures["predicted-scaling"]
        )
        return
    (axes,) = figures["scaling"].axes
    knows_mpi_barrier = library["predicted_ns"]["mpi"] and not other
    assert [[x for x, _ in line] for line in curves(axes, "--")] == [[2, 4]] * (
        1 + bool(knows_mpi_barrier)
    )
    assert {"pthread", "MPI_Barrier"} < set(names_on(axes))
    assert re.search(
        "Dashed lines are a model's.* No prediction for.* pthread/shm", caption(figures["scaling"])
    )


def test_predictions_are_exported_and_called_so(explained, tmp_path):
    predicted = explained("-a", "linear", "--ranks", "2,4", "--latencies", "map.csv")
    exports = ["--export", "t.json", "--export", "t.md", "-t", "shm", "--size", "6x5cm"]
    succeeds(run(PLOT, predicted, *exports, cwd=tmp_path))
    rows = json.loads((tmp_path / "t.json").read_text())["barrier_table"]["rows"]
    assert [(row["ranks"], row["median_ns"]) for row in rows] == [(2, None), (4, None)]
    first_row = (tmp_path / "t.md").read_text().splitlines()[2].replace(" ", "")
    assert first_row == f"|linear/shm|800|{rows[1]['predicted_ns']:,.0f}|predicted,notmeasured|"

"""Libraries, commits and nights in one figure and one table."""

import csv
import html

import made_up
import pytest
from conftest import BUILD, refusal, run, succeeds
from made_up import charts, curves, names_on, write_libraries

from barrier_tools.plot.tables import by_sets

PLOT = BUILD / "barrier-plot"
LIBRARIES = {"MPICH 4": 1657, "MPICH 5": 1311, "Open MPI": 566}


def test_libraries_are_the_lines_of_one_plot_and_lead_the_page(tmp_path):
    folders = write_libraries(tmp_path, LIBRARIES, made_up.POWERS)
    figure = charts(*folders)["scaling"]
    (axes,) = figure.axes
    assert list(names_on(axes)) == list(LIBRARIES) and len(set(names_on(axes).values())) == 3
    assert [line[0][1] for line in curves(axes)] == pytest.approx([1657, 1311, 566], rel=0.01)
    made_up.assert_legible(figure)

    export = ["--table", "sets", "--export", tmp_path / "t.csv"]
    succeeds(run(PLOT, *folders, "--ranks", "2", *export, "-o", tmp_path))
    (row,) = csv.DictReader((tmp_path / "t.csv").open())
    assert float(row["change_percent_in_Open MPI"]) == pytest.approx(-65.8, abs=0.2)
    lead = html.unescape((tmp_path / "index.html").read_text()).partition("<figure")[0]
    assert "ns in Open MPI (-65.8%, faster)" in lead and "Fastest" not in lead


def test_eight_nights_are_rows_with_their_change_and_without_a_star(tmp_path):
    nights = {f"night {day}": 1000 if day != 6 else 1500 for day in range(1, 9)}
    figure = charts(*write_libraries(tmp_path, nights))["ranking"]
    (axes,) = figure.axes
    texts = [text.get_text() for text in axes.texts]
    assert [text for text in texts if text in nights] == list(nights)
    assert texts[texts.index("night 6") + 2] == "+50.0%" and "1.00x" not in texts
    assert "*" not in {line.get_marker() for line in axes.lines}
    made_up.assert_legible(figure)


def test_whole_catalogues_keep_each_barriers_sets_together(tmp_path):
    folders = [made_up.write_two_sockets(tmp_path / name, [2, 128]) for name in "abc"]
    shown = set(names_on(charts(*folders)["scaling"].axes[0]))
    barriers = ("MPI_Barrier", "layered", "counter", "ring")
    assert shown == {f"{barrier}, {name}" for barrier in barriers for name in "abc"}
    assert len(names_on(charts(*folders, "-a", "all")["scaling"].axes[0])) == 15


def test_a_change_is_that_of_the_medians_beside_it_and_a_missing_case_has_none(tmp_path):
    for name, times in {"old": [100, 100, 100, 100, 900], "new": [110] * 5}.items():
        for launch, ns in enumerate(times):
            cases = [made_up.case("tree", ns), made_up.case(f"only-{name}", 50)]
            made_up.write(tmp_path / name / f"{launch}.json", cases)
    table = by_sets(made_up.report_of(tmp_path / "old", tmp_path / "new")).for_people()
    assert table.rows == [
        ["only-old/shm", 50, None, None],
        ["tree/shm", 100, 110, pytest.approx(10)],
        ["only-new/shm", None, 50, None],
    ]


def test_too_many_sets_or_too_few_are_refused(tmp_path):
    folders = write_libraries(tmp_path, {f"n{at}": 100 for at in range(13)})
    assert "13 sets, and at most 12" in refusal(run(PLOT, *folders, "-o", tmp_path))
    options = ["--table", "sets", "--export", tmp_path / "t.md", "-o", tmp_path]
    assert "two sets or more" in refusal(run(PLOT, folders[0], *options))

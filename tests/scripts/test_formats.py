"""What each release stored still opens, whole. formats/ has files that the releases wrote."""

import json
import shutil

import pytest
from conftest import BENCH, BUILD, ROOT, Result, run, succeeds
from made_up import charts, report_of

from barrier_tools.files.inputs import read_inputs

FORMATS = ROOT / "tests/scripts/formats"


@pytest.mark.parametrize("path", sorted(FORMATS.glob("format-*.json")), ids=lambda path: path.name)
def test_a_result_file(path):
    (launch,) = read_inputs([path]).launches
    written = Result(path).cases
    assert [case.name for case in launch.cases] == [case["name"] for case in written]
    assert [case.figures["median_ns"] for case in launch.cases] == [c["median_ns"] for c in written]
    assert {"ranking", "tails", "patterns"} <= set(charts(path))


def test_a_map():
    path = FORMATS / "map-1.json"
    written = json.loads(path.read_text())["barrier_map"]
    core_to_core, message = (written[key][1][0] for key in ("handover_ns", "message_ns"))
    ((_, tables),) = report_of(path).maps
    assert [table[1, 0] for table in tables.values()] == pytest.approx([core_to_core, message])
    done = succeeds(run(BENCH, "explain", "-a", "dissemination", "--json", "--latencies", path))
    predicted = json.loads(done.stdout)[0]["predicted_ns"]
    assert predicted == pytest.approx({"shm": 2 * core_to_core, "mpi": 1.5 * message})


def test_a_profile(tmp_path):
    path, table = FORMATS / "profile-1.json", tmp_path / "sites.json"
    succeeds(run(BUILD / "barrier-plot", path, "-o", tmp_path, "--export", table))
    written = json.loads(path.read_text())["barrier_profile"]["sites"]
    rows = json.loads(table.read_text())["barrier_table"]["rows"]
    keys = ("where", "calls", "imbalance_ns", "barrier_ns")
    assert [[row[key] for key in keys] for row in rows] == [
        [site[key] for key in keys] for site in written
    ]


def test_a_sweep_of_sets(tmp_path):
    study = shutil.copytree(FORMATS / "sets-1", tmp_path / "study")
    launches = read_inputs([study]).launches
    assert [each.set_name for each in launches] == ["old"] * 2 + ["new"] * 2
    assert len({each.turn for each in launches}) == 2
    assert "counter/shm" in succeeds(run(BUILD / "barrier-compare", study)).stdout


def test_a_sweep_of_a_program():
    launches = read_inputs([FORMATS / "program-1"]).launches
    written = [json.loads(each.path.read_text())["barrier_program"] for each in launches]
    assert [each.set_name for each in launches] == ["library"] * 2 + ["tuned"] * 2
    assert [each.cases[0].figures["wall_s"] for each in launches] == [
        at["wall_s"] for at in written
    ]

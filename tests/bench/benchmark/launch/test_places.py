"""Where ranks end up. What takes NUMA nodes is in two_sockets/checks.py."""

import csv
import shutil

import pytest
from conftest import BENCH, CPUS, QUICK, Result, mpich_only, mpiexec, needs_two_cpus, run, succeeds


@needs_two_cpus
def test_ranks_stay_inside_the_cpus_that_they_are_given(bench):
    last = CPUS[-1]
    for result in (
        bench(2, "-a", "counter", "--cpus", last, "--baseline", "counter", *QUICK),
        bench(2, "-a", "counter", "--baseline", "counter", *QUICK, prefix=["taskset", "-c", last]),
    ):
        (case,) = result.cases
        assert (case["cpus"], case["wait"]) == ([last, last], "yield")
        assert result.warnings["oversubscribed"]["cases"] == [case["name"]]
        assert f"2 ranks have to share 1 CPU ({last})" in result.done.stderr
        assert "No winner" in result.done.stdout


@mpich_only
@needs_two_cpus
def test_a_launchers_binding_is_kept_even_where_it_doubles_up(tmp_path):
    cpus = [CPUS[1], CPUS[0], CPUS[0]]
    binding = ["-bind-to", "user:" + ",".join(map(str, cpus))]
    options = ["-a", "counter", "--baseline", "counter", "--ranks", "2,3", *QUICK]
    succeeds(
        mpiexec(
            3, *binding, BENCH, *options, "-o", tmp_path / "run.json", "-o", tmp_path / "run.csv"
        )
    )
    result = Result(tmp_path / "run.json")
    two, three = result.cases
    assert (two["placement"], two["cpus"], three["cpus"]) == ("launcher", cpus[:2], cpus)
    assert result.warnings["oversubscribed"]["cases"] == [three["name"]]
    rows = csv.DictReader((tmp_path / "run.csv").open())
    assert ["oversubscribed" in row["warnings"] for row in rows] == [False, True]


@needs_two_cpus
def test_ranks_that_float_in_their_masks_are_pinned_unless_they_are_left_to_the_launcher(tmp_path):
    one, other = CPUS[:2]
    command = [BENCH, "-a", "counter", "--baseline", "counter", "--placement", "auto,launcher"]
    command += [*QUICK, "-o", tmp_path / "run.json"]
    second = [":", "-n", "1", "taskset", "-c", one, *command]
    succeeds(mpiexec(1, "taskset", "-c", f"{one},{other}", *command, *second))
    automatic, left = Result(tmp_path / "run.json").cases
    assert (automatic["cpus"], automatic["pinned"], left["pinned"]) == ([other, one], True, False)
    assert automatic["name"] == "counter/shm/ranks:2/launcher/spin/back-to-back"


@mpich_only
@needs_two_cpus
def test_a_false_topology_is_reported_and_so_is_the_binding_that_it_prevents(bench):
    result = bench(2, "-a", "counter", *QUICK, env={"HWLOC_SYNTHETIC": "pack:7 core:9 pu:1"})
    assert "HWLOC_SYNTHETIC" in result.warnings["false-topology"]["message"]
    assert "binding-failed" in result.warnings


@mpich_only
@needs_two_cpus
@pytest.mark.skipif(not shutil.which("lstopo-no-graphics"), reason="needs lstopo")
def test_this_machines_own_topology_file_changes_nothing(bench, tmp_path):
    succeeds(run("lstopo-no-graphics", tmp_path / "here.xml"))
    result = bench(2, "-a", "counter", *QUICK, env={"HWLOC_XMLFILE": str(tmp_path / "here.xml")})
    assert not {"false-topology", "binding-failed"} & set(result.warnings)
    assert result.cases[0]["pinned"]

"""map, and a timed run that is given its file."""

import json

import pytest
from conftest import (
    BENCH,
    MPICH_4_0,
    OPEN_MPI,
    CPUS,
    QUICK,
    mpiexec,
    needs_two_cpus,
    refusal,
    run,
    succeeds,
)


@needs_two_cpus
def test_both_files_of_a_map_predict_what_a_run_shows_beside_its_times(bench, tmp_path):
    as_json, as_csv = tmp_path / "map.json", tmp_path / "map.csv"
    done = succeeds(mpiexec(2, BENCH, "map", "--budget", "1s", "-o", as_json, "-o", as_csv))
    found = json.loads(as_json.read_text())["barrier_map"]
    low, high = found["cpus"]
    core_to_core, message = (found[key][high][low] for key in ("handover_ns", "message_ns"))
    assert (
        min(core_to_core, message) > 0
        and found["measured"][high][low]
        and "core-to-core" in done.stdout
    )
    assert float(as_csv.read_text().splitlines()[high].split(",")[low]) == core_to_core

    options = ["explain", "-a", "dissemination", "--json", "--latencies", as_json]
    (record,) = json.loads(succeeds(run(BENCH, *options)).stdout)
    assert record["predicted_ns"] == pytest.approx({"shm": 2 * core_to_core, "mpi": 1.5 * message})

    options = ["-a", "counter", "--pattern", "back-to-back,late", "--latencies", as_csv]
    result = bench(2, *options, *QUICK)
    predicted = [case["predicted_ns"] for case in result.cases]
    assert bool(predicted.pop(1)) == (OPEN_MPI or MPICH_4_0)  # MPI_Barrier, if it sends messages.
    assert predicted == [pytest.approx(2 * core_to_core), None, None]
    assert result.done.stdout.count("predicted") == 1


def test_ranks_that_share_a_cpu_are_refused():
    assert "2 ranks share 1 CPU" in refusal(mpiexec(2, BENCH, "map", "--cpus", CPUS[0]))
    assert "two ranks or more" in refusal(run(BENCH, "map"))


@needs_two_cpus
def test_a_run_is_refused_if_the_map_lacks_its_cpus(tmp_path):
    (tmp_path / "map.csv").write_text(",,\n,,\n50,,\n" if CPUS[:2] != [0, 2] else ",\n50,\n")
    options = ["--cpus", f"{CPUS[0]},{CPUS[1]}", "--latencies", tmp_path / "map.csv"]
    assert "lacks CPUs" in refusal(mpiexec(2, BENCH, *options))

"""--dry-run."""

import json
import re

import pytest
from conftest import BENCH, QUICK, mpiexec, refusal, run, succeeds

BIG = ["--topology", "pack:2 l3:16 core:8 pu:2"]


def last_line(done):
    found = re.fullmatch(r"(\d+) cases, about (\d+) (s|min|h)", done.stdout.splitlines()[-1])
    return int(found[1]), int(found[2]) * {"s": 1, "min": 60, "h": 3600}[found[3]]


def test_it_counts_the_cases_of_the_real_run_and_writes_nothing(bench, tmp_path):
    options = ["-a", "tree,mpi-barrier:variant=default", "--pattern", "late,work", *QUICK]
    planned = succeeds(mpiexec(3, BENCH, "--dry-run", *options, "-o", tmp_path / "dry.json"))
    assert "3 ranks" in planned.stdout and list(tmp_path.iterdir()) == []
    assert last_line(planned)[0] == len(bench(3, *options).cases)


def test_without_a_launcher_it_takes_a_rank_for_each_core():
    done = succeeds(run(BENCH, "--dry-run", *BIG, "-a", "counter", "--ranks", "pow2"))
    assert "256 ranks" in done.stdout and "512 ranks" not in done.stdout
    assert last_line(done)[0] == 8 * 2
    assert "4 ranks" in succeeds(run(BENCH, "--dry-run", *BIG, "--cpus", "0-7")).stdout


def test_its_time_follows_the_rounds_and_their_length():
    def seconds(*options):
        return last_line(succeeds(run(BENCH, "--dry-run", "--topology", "core:2 pu:1", *options)))[
            1
        ]

    # Two cases and the core-to-core latency.
    two = ["-a", "mpi-barrier,tree/mpi", "--min-time", "1s"]
    assert seconds(*two, "--rounds", "20") == pytest.approx(60, rel=0.2)
    assert seconds(*two, "--rounds", "10000") == pytest.approx(30_000, rel=0.2)
    assert seconds(*two, "--pattern", "work") == pytest.approx(500, rel=0.2)


def test_its_json_has_each_rank_count():
    done = succeeds(run(BENCH, "--dry-run", "--json", *BIG, "--ranks", "2,64", "-a", "tree"))
    plan = json.loads(done.stdout)["barrier_plan"]
    assert [(part["ranks"], part["cases"]) for part in plan["parts"]] == [(2, 3), (64, 3)]


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--dry-run", *BIG, "--ranks", "257"], "choose from 1..256"),
        (["--dry-run", "-a", "nothing"], "nothing"),
        (BIG, "--topology is for its --dry-run"),
        (["--json"], "--json is for --dry-run"),
    ],
)
def test_it_refuses_what_the_run_would(options, cause):
    assert cause in refusal(run(BENCH, *options))

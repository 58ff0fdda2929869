"""A program fares no worse under the drop-in. never_worse.cpp has the programs."""

import json
from pathlib import Path

import pytest
from conftest import (
    BUILD,
    CPUS,
    LAUNCHER,
    MPICH_4_0,
    OPEN_MPI,
    RUN,
    mpiexec,
    needs_two_cpus,
    run,
    succeeds,
)
from served import falls_back, replacements, sanitizer_first

PROGRAM = BUILD / "tests/never_worse"


def served(scenario, *options, **how):
    return succeeds(mpiexec(2, RUN, "--verbose", *options, PROGRAM, *scenario.split(), **how))


# The manual promises fewer messages on MPICH 5, which takes them in one at a time.
@needs_two_cpus
@pytest.mark.parametrize("messages", [1, 24 if MPICH_4_0 or OPEN_MPI else 12])
def test_a_probe_after_a_barrier_finds_what_it_does_on_the_library(messages):
    alone = float(succeeds(mpiexec(2, PROGRAM, "probes", messages)).stdout)
    done = served(f"probes {messages}")
    assert replacements(done.stderr) and float(done.stdout) <= alone
    assert alone == 0 or not (MPICH_4_0 or OPEN_MPI)


@needs_two_cpus
def test_the_rows_of_a_crowded_job_wait_as_a_crowd_does():
    two_cpus = ["taskset", "-c", f"{CPUS[0]},{CPUS[1]}", LAUNCHER, "--bind-to", "none", "-n", 4]
    early = {"BARRIER_BENCH_TAKE_OVER": "1"}
    done = succeeds(run(*two_cpus, RUN, "--verbose", PROGRAM, "grid", 50, env=early))
    assert {each[0] for each in replacements(done.stderr)} == {"counter/shm"}


@sanitizer_first
@needs_two_cpus
def test_a_profile_of_a_thousand_communicators_takes_little_memory(tmp_path):
    done = served("memory-of-duplicates 1000", "--profile", tmp_path / "p.json")
    assert float(done.stdout) < 20
    assert json.loads((tmp_path / "p.json").read_text())["barrier_profile"]["calls"] == 600_000


def test_a_limit_on_file_size_costs_only_the_drop_in_or_the_profile(tmp_path):
    if mpiexec(2, PROGRAM, "file-size", 100).returncode:
        pytest.skip("the library's own barrier makes a file")
    before = set(Path("/dev/shm").glob("barrier-bench-*"))
    assert falls_back(served("file-size 4096").stderr, "limit on file size")
    assert set(Path("/dev/shm").glob("barrier-bench-*")) <= before
    report = served("file-size 100", "-a", "mpi-barrier", "--profile", "p", cwd=tmp_path).stderr
    assert falls_back(report, "limit on file size") and not list(tmp_path.iterdir())


@sanitizer_first
@needs_two_cpus
@pytest.mark.parametrize("barriers_before", [2, 100])
def test_a_limit_on_address_space_costs_only_the_drop_in_or_the_profile(tmp_path, barriers_before):
    report = served(f"address-space {barriers_before}").stderr
    assert len(replacements(report)) == (barriers_before > 8)
    assert report.count("warning") == report.count("limit on memory") == (barriers_before < 8)
    options = ["--profile", tmp_path / "p.json"]
    assert "no whole profile" in served(f"address-space {barriers_before}", *options).stderr


@pytest.mark.parametrize("name", ["notes.json", "notes.partial.json"])
def test_a_profile_replaces_only_a_profile(tmp_path, name):
    path, notes = tmp_path / "notes.json", '{"about": {"barrier_profile": 1}}'
    if "partial" in name:
        path.write_text('\n{ "barrier_profile": {} }', "utf-16")
    (tmp_path / name).write_text(notes)
    report = served("grid 10", "--profile", path).stderr
    assert (tmp_path / name).read_text() == notes
    if "partial" in name:
        assert json.loads(path.read_text())["barrier_profile"]["complete"]
    else:
        assert report.count("warning") == 1 and "is no profile" in report

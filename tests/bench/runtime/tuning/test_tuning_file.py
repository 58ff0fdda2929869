"""`barrier-bench tune`, and programs that are given its file."""

import fcntl
import json
import os
import shutil
import signal

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    LAUNCHER,
    ROOT,
    RUN,
    build,
    finish,
    mpiexec,
    needs_two_cpus,
    ranks_writing_to,
    refusal,
    run,
    start,
    succeeds,
    wait_until,
)
from served import SEMANTICS, replacements, sanitizer_first

pytestmark = needs_two_cpus


def content(path):
    return json.loads(path.read_text())["barrier_tuning"]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "my node.json"
    return path, succeeds(mpiexec(2, BENCH, "tune", "-o", path)).stdout


@pytest.fixture
def edited(tuned, tmp_path):
    """The file of this machine, with other winners or other words about the machine."""

    def write(*barriers, name="edited.json", **changes):
        ours = content(tuned[0]) | changes
        if barriers:
            ours["entries"] = [ours["entries"][0] | {"barrier": each} for each in barriers]
        (tmp_path / name).write_text(json.dumps({"barrier_tuning": ours}, indent=1))
        return tmp_path / name

    return write


def with_file(path, *options, scenario="world"):
    return [RUN, "--verbose", "--tuning", path, *options, SEMANTICS, *scenario.split()]


def report_with(path, *options, scenario="world"):
    return succeeds(mpiexec(2, *with_file(path, *options, scenario=scenario))).stderr


def test_tune_ends_with_its_winners_and_a_command_that_runs_one(tuned):
    path, text = tuned
    (entry,) = content(path)["entries"]
    assert (entry["ranks"], entry["wait"]) == (2, "adaptive")
    assert min(entry[key] for key in ("ns", "late_ns", "library_ns", "library_late_ns")) > 0
    assert entry["barrier"] in text
    command = text.splitlines()[-1].replace("./your-program", f"'{SEMANTICS}' world")
    report = succeeds(run("sh", "-c", command, env={"BARRIER_BENCH_VERBOSE": "1"})).stderr
    assert f"from the tuning file '{path}'" in report and "warning" not in report


def test_tune_goes_on_where_it_was_stopped(tmp_path):
    path = tmp_path / "node.json"
    command = [LAUNCHER, "-n", 2, BENCH, "tune", "--wait", "adaptive,nap", "-o", path]
    process = start(*command)
    wait_until(lambda: path.exists() or process.poll() is not None)
    os.kill(ranks_writing_to(path)[0], signal.SIGTERM)
    finish(process)
    before = content(path)["entries"]
    assert f"The file had {len(before)} of these" in succeeds(run(*command)).stdout
    after = content(path)["entries"]
    assert after[: len(before)] == before
    assert [entry["wait"] for entry in after] == ["adaptive", "nap"]


def test_tune_overwrites_nothing_that_is_not_this_machines_tuning_file(edited, tmp_path):
    results = tmp_path / "results.json"
    results.write_text('{"barrier_bench": {}}')
    for path, cause in [(results, "barrier_tuning"), (edited(cpu="Z80"), "another processor")]:
        before = path.read_text()
        assert cause in refusal(mpiexec(2, BENCH, "tune", "-o", path))
        assert path.read_text() == before


@pytest.mark.parametrize(
    "ranks, options, cause",
    [
        (2, [], "-o node.json"),
        (2, ["-o", "node.csv"], ".json"),
        (2, ["-o", "node.json", "--wait", "spin"], "adaptive, nap"),
        (1, ["-o", "node.json"], "two ranks or more"),
    ],
)
def test_tune_refuses_what_it_cannot_do(tmp_path, ranks, options, cause):
    assert cause in refusal(mpiexec(ranks, BENCH, "tune", *options, cwd=tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_program_runs_the_stored_winner_and_races_no_more(edited):
    report = report_with(edited("tree:radix=3"), scenario="tuning 100000")
    assert replacements(report) == [("tree:radix=3/shm", 100000 + 71 - 8, 1, 2)]
    assert "from the tuning file" in report and "racing" not in report


def test_where_the_library_won_it_keeps_the_barrier(edited):
    report = report_with(edited("mpi-barrier"))
    assert "the library ran 71 barriers" in report and "the library kept 1 comm" in report


def test_an_entry_that_cannot_be_built_gives_way_to_the_next_and_loads_no_code(edited):
    path = edited("faulty", str(FAULTY), "pthread", "tree")
    assert [each[0] for each in replacements(report_with(path))] == ["tree/shm"]
    plugged = report_with(path, "--plugin", FAULTY)
    assert [each[0] for each in replacements(plugged)] == ["faulty/shm"]


@sanitizer_first
def test_the_api_takes_the_file_and_the_benchmark_does_not(edited, bench, tmp_path):
    site = {"BARRIER_BENCH_TUNING": str(edited("faulty:fault=loud"))}
    application = build(ROOT / "examples/application.cpp", tmp_path)
    plugged = ["env", f"LD_PRELOAD={FAULTY}", application]
    assert "faulty was built" in succeeds(mpiexec(2, *plugged, env=site)).stdout
    result = bench(2, "--plugin", FAULTY, "-a", "tuned", "--rounds", "1", env=site)
    assert "faulty" not in result.case("tuned")["chosen"]
    absent = succeeds(mpiexec(2, application, env={"BARRIER_BENCH_TUNING": "absent.json"}))
    assert absent.stderr.count("cannot use the tuning file 'absent.json'") == 1


def starts_on_the_first_choice(report, path, cause):
    (warning,) = [line for line in report.splitlines() if "warning" in line]
    return str(path) in warning and cause in warning and "as the first choice" in report


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"cpu": "Z80"}, "another processor: 'Z80'"),
        ({"topology": "9 packages"}, "another topology"),
        ({"library": "Acme MPI 9"}, "another MPI library"),
        ({"format": 2}, "format 2"),
        ({"entries": [{"ranks": 2}]}, "damaged"),
    ],
)
def test_a_file_that_does_not_fit_gets_one_warning(edited, changes, cause):
    path = edited(**changes)
    assert starts_on_the_first_choice(report_with(path), path, cause)


def test_a_file_that_is_cut_short_or_missing_gets_one_warning(edited):
    path = edited()
    path.write_text(path.read_text()[:200])
    assert starts_on_the_first_choice(report_with(path), path, "damaged")
    path.unlink()
    assert starts_on_the_first_choice(report_with(path), path, "no such file")


def test_ranks_with_different_files_or_none_all_take_the_first_choice(edited):
    path = edited("tree")
    for other in (with_file(edited("mcs", name="other.json")), [RUN, SEMANTICS, "world"]):
        report = succeeds(mpiexec(1, *with_file(path), ":", "-n", 1, *other)).stderr
        assert starts_on_the_first_choice(report, path, "not all ranks have the same file")


def test_a_file_of_format_1_works_however_an_editor_saved_it(tuned, tmp_path):
    text = (ROOT / "tests/scripts/formats/tuning-1.json").read_text()
    stored, here = json.loads(text)["barrier_tuning"], content(tuned[0])
    for key in ("cpu", "topology", "library"):
        text = text.replace(json.dumps(stored[key]), json.dumps(here[key]))
    (tmp_path / "node.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    winner = stored["entries"][0]["barrier"]
    report = report_with(tmp_path / "node.json")
    assert replacements(report) == [(f"{winner}/shm", 63, 1, 2)] and "tuning file" in report


@pytest.mark.parametrize("key", ["format", "cpu", "entries"])
def test_a_file_that_is_nested_without_end_costs_one_warning(edited, key):
    path = edited(**{key: "HERE"})
    path.write_text(path.read_text().replace('"HERE"', "[" * 100_000 + "]" * 100_000))
    report = report_with(path)
    assert report.count("warning") == 1 and "nested" in report and "first choice" in report


@pytest.mark.parametrize("name", ["conuter", "tree:radix=1", "tree/mpi", "pthread", "tuned"])
def test_a_winner_that_cannot_be_used_gets_a_warning_and_is_not_listed(edited, name):
    path = edited(name)
    report = report_with(path)
    assert report.count("warning") == 1 and f"'{name}', cannot be used" in report
    done = succeeds(mpiexec(2, BENCH, "tune", "-o", path))
    assert f"'{name}', cannot be used" in " ".join(done.stderr.split())
    assert not any(line.startswith(f"  {name} ") for line in done.stdout.splitlines())
    assert content(path)["entries"][0]["barrier"] == name


@sanitizer_first
def test_each_column_has_its_own_time_though_a_wait_is_named_twice(tmp_path):
    # This adds a tenth of a millisecond to the library's barrier, and nothing to ours.
    slow = {"LD_PRELOAD": f"{BUILD}/tests/slow_library.so"}
    options = ["--wait", "adaptive,adaptive", "-o", tmp_path / "node.json"]
    succeeds(mpiexec(2, BENCH, "tune", *options, env=slow))
    (entry,) = content(tmp_path / "node.json")["entries"]
    assert min(entry["library_ns"], entry["library_late_ns"]) > 90e3
    assert entry["library_ns"] - entry["ns"] > 45e3
    assert entry["library_late_ns"] - entry["late_ns"] > 45e3


def test_an_entry_that_another_tune_stores_meanwhile_is_kept(tuned, tmp_path):
    path = tmp_path / "node.json"
    process = start(LAUNCHER, "-n", 2, BENCH, "tune", "--wait", "nap", "-o", path)
    folder = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    while "race 1 of" not in (line := process.stderr.readline()):
        assert line
    shutil.copy(tuned[0], path)
    os.close(folder)
    succeeds(finish(process))
    assert [entry["wait"] for entry in content(path)["entries"]] == ["adaptive", "nap"]

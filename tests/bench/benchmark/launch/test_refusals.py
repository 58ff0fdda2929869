"""Bad input and bad launches: one message, status 2, and nothing written."""

import os
import re

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    LAUNCHER,
    MPICH_4_0,
    OPEN_MPI,
    QUICK,
    RUN,
    Result,
    mpich_only,
    mpiexec,
    refusal,
    run,
    small_disk,
    succeeds,
)


@pytest.mark.parametrize(
    "options, cause",
    [
        (["-a", "trea"], "choose from: all-to-all, "),
        (["-a", "tree:radix=100000"], "2..1024"),
        (["-a", "counter", "-t", "mpi"], "nothing is selected"),
        (["-t", "tcp"], "shm, mpi"),
        (["--ranks", "3"], "only 2 were launched"),
        (["--ranks", "2", "--teams", "3"], "3 teams of 2 ranks take 6 ranks, but only 2 were"),
        (["--wait", "doze"], "spin, yield, sleep, adaptive, nap"),
        (["--min-time", "5"], "unit"),
        (["--min-time", "1s", "--timeout", "1s"], "use 4s or more"),
        (["--rounds", "1000000"], "1..10000"),
        (["-a", "tree:radix=2..1000", "--wait", "spin,yield,sleep"], "the limit is 4000"),
        (["-a", "tree:radix=2..100", "--rounds", "10000"], "the limit is 400000"),
        (["-a", "tree:radix=2..1000", "-t", "mpi", "--ranks", "1,2"], "the limit is 1800"),
        (["--baseline", "tree"], "tree/shm or tree/mpi"),
        (["--cpus", "60000"], "choose from"),
        (["--benchmark_filter=nothing"], "no case's name matches"),
        (["-o", "absent/run.json"], "No such file or directory"),
        (["-o", "run.txt"], ".json or .csv"),
    ],
)
def test_bad_options_leave_an_existing_file_as_it_was(tmp_path, options, cause):
    (tmp_path / "run.json").write_text("earlier")
    assert cause in refusal(mpiexec(2, BENCH, "-o", "run.json", *options, cwd=tmp_path))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "no such file"),
        (lambda: b"", "empty"),
        (lambda: b"not a library" * 20, "invalid ELF"),
        (lambda: FAULTY.read_bytes()[:5000], "cut short"),
    ],
)
def test_a_broken_plugin_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "mine.so").write_bytes(content())
    message = refusal(run(BENCH, "--list", "--plugin", "mine.so", cwd=tmp_path))
    assert cause in message and "mine.so" in message


@pytest.mark.parametrize("name, cause", [("taken", "already taken"), ("nothing", "no algorithm")])
def test_a_plugin_must_add_a_new_name(name, cause):
    assert cause in refusal(mpiexec(2, BENCH, "--plugin", BUILD / f"tests/{name}.so"))


@pytest.mark.parametrize("other", [["-a", "tree"], ["--help"], ["--nonsense"]])
def test_ranks_with_different_options_are_refused(other):
    assert "different options" in refusal(mpiexec(1, BENCH, ":", "-n", "1", BENCH, *other))


@mpich_only
@pytest.mark.parametrize("other", [["-a", "tree"], ["--help"]])
def test_options_are_compared_under_a_launcher_that_does_not_tell_the_size(other):
    done = run(LAUNCHER, "-pmi-port", "-n", "1", BENCH, ":", "-n", "1", BENCH, *other)
    assert "different options" in refusal(done)


@pytest.mark.parametrize(
    "env", [{"PALS_RANKID": "0", "PALS_LOCAL_SIZE": "2"}, {"PMIX_RANK": "1"}], ids=str
)
def test_a_job_of_one_rank_is_refused_under_a_launcher_that_does_not_tell_the_size(env):
    if "PMIX_RANK" in env and not (OPEN_MPI or MPICH_4_0):
        pytest.skip("this MPICH refuses PMIx by itself")
    assert "started 2 processes or more" in refusal(run(BENCH, env=env))


@pytest.mark.parametrize(
    "other, cause",
    [
        (None, "on rank 1, though not on rank 0: cannot load"),
        (lambda: FAULTY.read_bytes() + b"rebuilt", "different builds of their plug-ins"),
    ],
)
def test_ranks_that_do_not_find_the_same_plugin_are_refused(tmp_path, other, cause):
    (tmp_path / "mine.so").symlink_to(FAULTY)
    (tmp_path / "elsewhere").mkdir()
    if other:
        (tmp_path / "elsewhere/mine.so").write_bytes(other())
    command = [BENCH, "--plugin", "mine.so"]
    done = mpiexec(
        1, "-wdir", tmp_path, *command, ":", "-n", "1", "-wdir", tmp_path / "elsewhere", *command
    )
    assert cause in refusal(done)


def test_another_librarys_launcher_is_refused(tmp_path):
    if foreign := os.environ.get("BARRIER_BENCH_FOREIGN_LAUNCHER"):
        done = run(foreign, "-n", "2", BENCH, "-o", tmp_path / "run.json")
    else:
        done = run(BENCH, "-o", tmp_path / "run.json", env={"SLURM_STEP_NUM_TASKS": "2"})
    assert LAUNCHER in refusal(done)
    assert not list(tmp_path.iterdir())


def test_slurms_interactive_shell_is_no_launcher_but_srun_inside_it_is():
    shell = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PTY_PORT": "1", "SLURM_TASK_PID": "1"}
    assert "one-rank" in succeeds(run(BENCH, "-a", "counter", *QUICK, env=shell)).stderr
    assert "Baselines" in succeeds(run(BENCH, "--list", env=shell | {"PMI_SIZE": "2"})).stdout
    task = ["sh", "-c", 'SLURM_TASK_PID=$$ exec "$0"', BENCH]
    assert re.search("a job of one rank.*library is broken", refusal(run(*task, env=shell)))


@pytest.mark.parametrize("command", [["--list"], ["explain", "--json"]])
def test_output_that_is_lost_is_an_error(command):
    done = run("sh", "-c", '"$@" >/dev/full', "sh", BENCH, *command)
    assert "standard output: No space left" in refusal(done)


def test_the_benchmark_does_not_run_under_the_preload():
    assert "baseline would be false" in refusal(mpiexec(2, RUN, BENCH))


@pytest.mark.parametrize("size", ["4k", "2m"])
def test_a_small_dev_shm_is_refused_with_the_bytes_needed_and_free(size):
    message = refusal(run(*small_disk("/dev/shm", size), LAUNCHER, "-n", "5", BENCH))
    assert "bytes are needed and" in message and "--shm-size" in message


def test_the_dev_shm_that_a_refusal_asks_for_is_enough():
    launch = [LAUNCHER, "-n", "2", BENCH, "-a", "counter", *QUICK]
    message = refusal(run(*small_disk("/dev/shm", "4k"), *launch))
    needed = re.search(r"(\d+) bytes are needed", message)[1]
    done = succeeds(run(*small_disk("/dev/shm", needed), *launch))
    assert "Fastest" in done.stdout or "No winner" in done.stdout
    assert "not enough space" not in done.stderr


def test_the_estimate_for_dev_shm_can_be_overridden():
    launch = [LAUNCHER, "-n", "2", BENCH, "-a", "counter", *QUICK]
    message = refusal(run(*small_disk("/dev/shm", "4k"), *launch))
    short = small_disk("/dev/shm", int(re.search(r"(\d+) bytes are needed", message)[1]) - 8192)
    assert "--skip-shm-check" in refusal(run(*short, *launch))
    assert "counter" in succeeds(run(*short, *launch, "--skip-shm-check")).stdout


@mpich_only
def test_one_host_with_a_small_dev_shm_does_not_leave_the_others_waiting():
    two_hosts = ["-launcher", "fork", "-hosts", "localhost,127.0.0.1"]
    second = [":", "-n", "1", *small_disk("/dev/shm", "4k"), BENCH]
    done = run(LAUNCHER, *two_hosts, "-n", "1", BENCH, *second)
    assert done.returncode != 0 and done.stderr.count("host of rank 1, /dev/shm is too small") == 1


def test_srun_tells_how_many_ranks_need_room_in_dev_shm():
    step = {"SLURM_STEP_NUM_TASKS": "64", "SLURM_STEP_TASKS_PER_NODE": "64"}
    assert "--shm-size" in refusal(run(*small_disk("/dev/shm", "64m"), BENCH, env=step))


def test_a_full_disk_does_not_cost_the_file_on_another(tmp_path):
    (tmp_path / "small").mkdir()
    outputs = ["-o", tmp_path / "small/run.json", "-o", tmp_path / "run.json"]
    done = run(*small_disk(tmp_path / "small", "4k"), BENCH, "-a", "counter", *QUICK, *outputs)
    assert done.returncode == 2 and Result(tmp_path / "run.json").ours["complete"]


def test_a_disk_that_fills_up_loses_neither_the_table_nor_the_earlier_result(tmp_path):
    script = (
        'cd "$0" && echo earlier >run.json && "$@"; status=$?; ls -A; cat run.json; exit $status'
    )
    bench = [LAUNCHER, "-n", "2", BENCH, "-a", "counter", "--min-time", "100us", "-o", "run.json"]
    done = run(*small_disk(tmp_path, "32k"), "sh", "-c", script, tmp_path, *bench)
    assert done.returncode == 2 and "No space left" in done.stderr
    assert "mpi-barrier" in done.stdout and ".draft" not in done.stdout
    assert done.stdout.endswith("earlier\n")

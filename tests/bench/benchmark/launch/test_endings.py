"""Runs that end early keep what they have finished, and leave nothing behind."""

import os
import signal
import time
from pathlib import Path

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    LAUNCHER,
    MPICH_4_0,
    QUICK,
    TIMEOUT_S,
    Result,
    finish,
    mpich_only,
    mpiexec,
    ranks_writing_to,
    run,
    start,
    status_field,
    succeeds,
    wait_until,
)

ENDLESS = ["--rounds", "10000", "--min-time", "5ms"]


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "run.json"
    path.write_text("earlier")
    before = set(Path("/dev/shm").iterdir())
    yield path
    assert path.read_text() == "earlier"
    wait_until(lambda: not ranks_writing_to(path))
    # Newer libraries leave files of their own when they are killed.
    assert not MPICH_4_0 or set(Path("/dev/shm").iterdir()) <= before


def partial(output):
    return output.with_name("run.partial.json")


@pytest.mark.parametrize(
    "victim, how",
    [
        ("launcher", signal.SIGINT),
        ("launcher", signal.SIGTERM),
        ("last rank", signal.SIGTERM),
        ("last rank", signal.SIGKILL),
        ("first rank", signal.SIGKILL),
    ],
)
def test_a_signal_leaves_the_finished_rounds(output, victim, how):
    process = start(LAUNCHER, "-n", "2", BENCH, "-a", "counter", *ENDLESS, "-o", output)
    wait_until(partial(output).exists)
    ranks = ranks_writing_to(output)
    os.kill({"launcher": process.pid, "first rank": ranks[0], "last rank": ranks[-1]}[victim], how)
    done = finish(process)

    result = Result(partial(output))
    assert result.ours["complete"] is False
    assert all(len(result.rows(case)) == case["samples"] >= 1 for case in result.cases)
    if (victim, how) == ("last rank", signal.SIGTERM):
        assert done.returncode == 1 and "interrupted" in done.stderr and "CUT SHORT" in done.stdout
    assert "cut short" in succeeds(run(BUILD / "barrier-compare", *[partial(output)] * 2)).stderr


@mpich_only
@pytest.mark.parametrize("victim", [0, 2])
def test_a_killed_rank_ends_the_launch_even_if_the_launcher_does_not(output, victim):
    # Behind a shell that lives on, Hydra misses the death, and so does nothing, like srun.
    shell = ["sh", "-c", '"$@"; exec sleep 1000', "sh"]
    options = ["-a", "counter", "--baseline", "counter", "--timeout", "1000s", *ENDLESS]
    process = start(LAUNCHER, "-n", "3", *shell, BENCH, *options, "-o", output)
    wait_until(partial(output).exists)
    os.kill(ranks_writing_to(output)[victim], signal.SIGKILL)
    done = finish(process)
    assert done.returncode == 1 and done.stderr.count(f"rank {victim} has died") == 1
    (case,) = Result(partial(output)).cases
    assert case["status"] == "ok" and case["samples"] >= 1


def test_a_job_that_was_suspended_has_not_hung(output):
    options = ["-a", "counter", "--timeout", "3s", "--rounds", "10000", "--min-time", "100ms"]
    process = start(LAUNCHER, "-n", "2", BENCH, *options, "-o", output)
    wait_until(partial(output).exists)
    time.sleep(0.05)
    ranks = ranks_writing_to(output)
    for how, seconds in ((signal.SIGSTOP, 3.5), (signal.SIGCONT, 0.5), (signal.SIGTERM, 0)):
        for rank in ranks:
            os.kill(rank, how)
        time.sleep(seconds)
    errors = finish(process).stderr
    assert "interrupted" in errors and "hung" not in errors


def test_a_reader_that_has_gone_does_not_cost_the_result(tmp_path):
    process = start(BENCH, "-a", "counter", *QUICK, "-o", tmp_path / "run.json")
    process.stdout.close()
    process.stderr.close()
    assert process.wait(TIMEOUT_S) == 2
    assert Result(tmp_path / "run.json").ours["complete"]


def test_a_barrier_that_hangs_in_the_check_names_the_rank_that_did_not_come_out(output):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=hangs", "--timeout", "3s"]
    done = mpiexec(3, BENCH, "verify", *options, "-o", output)
    assert done.returncode == 1
    assert "back-to-back hung: after 3s, rank 1 did not come out" in done.stderr


def test_the_abort_waits_until_the_last_words_have_been_read(output):
    os.mkfifo(pipe := output.with_name("pipe"))
    options = ["--plugin", FAULTY, "-a", "faulty:fault=hangs:amount=15", "--timeout", "3s"]
    slow_reader = ["sh", "-c", 'exec "$@" 2>"$0"', pipe]
    with open(os.open(pipe, os.O_RDWR)) as errors:
        process = start(LAUNCHER, "-n", "2", *slow_reader, BENCH, *options, *ENDLESS, "-o", output)
        wait_until(lambda: partial(output).exists() and '"hung"' in partial(output).read_text())
        time.sleep(1)
        assert ranks_writing_to(output)
        assert any("not come out" in line for line in errors)
    assert finish(process).returncode == 1


def test_a_barrier_that_hangs_later_keeps_every_finished_sample(output):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=hangs:amount=27", "--timeout", "3s"]
    done = mpiexec(2, BENCH, *options, *ENDLESS, "-o", output)
    assert done.returncode == 1
    result = Result(partial(output))
    hung, baseline = result.cases
    assert (hung["status"], hung["median_ns"]) == ("hung", None)
    assert "not come out" in hung["reason"]
    assert len(result.rows(hung)) >= 10 and baseline["median_ns"] > 0


def test_a_signal_ends_a_run_that_is_stuck(output):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=hangs:amount=15", "--timeout", "1000s"]
    process = start(LAUNCHER, "-n", "2", BENCH, *options, *ENDLESS, "-o", output)
    wait_until(partial(output).exists)
    time.sleep(0.5)
    for rank in ranks_writing_to(output):
        os.kill(rank, signal.SIGTERM)
    done = finish(process)
    assert done.returncode == 1 and "interrupted" in done.stderr


def test_ranks_that_sit_out_sleep(output):
    process = start(
        LAUNCHER, "-n", "4", BENCH, "-a", "tree", "--ranks", "2", *ENDLESS, "-o", output
    )
    wait_until(partial(output).exists)
    ranks = ranks_writing_to(output)

    def sleepers():
        return [status_field(rank, "State") for rank in ranks].count("S")

    wait_until(lambda: sleepers() == 2)
    os.kill(ranks[0], signal.SIGTERM)
    assert finish(process).returncode == 1

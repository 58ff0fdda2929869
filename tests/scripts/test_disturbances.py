"""A launch that was cut short or suspended is run again, however late the sweep gets to look."""

import os
import signal
from pathlib import Path

import pytest
from barrier_tools.sweep.launcher import SUSPENDED, run_launch
from conftest import finish, start, status_field, succeeds, wait_until
from studies import SWEEP, logs, records, script

# The first try waits to be let go, and ends well even on a signal. Later ones end at once.
WAITS_THE_FIRST_TIME = """
trap 'exit 0' INT TERM
[ -e running ] && echo later && exit
echo $$ >pid; mv pid running
until [ -e go ]; do sleep 0.05; done
echo first
"""


def wait_for_state(process, state):
    letter = {"asleep": "S", "stopped": "T", "ended": "Z"}[state]
    wait_until(lambda: status_field(process, "State") == letter)


def stop(process):
    os.kill(process, signal.SIGSTOP)
    wait_for_state(process, "stopped")


def start_sweep(folder):
    """Returns a sweep of one launch, and the ids of its processes, once the rank waits."""
    script(folder / "app", WAITS_THE_FIRST_TIME)
    words = ["-n", 1, "-o", "study", "--launches", 1, "--set", "only=", "--program", "./app"]
    sweep = start(SWEEP, *words, cwd=folder)
    wait_until((folder / "running").exists)
    rank = int((folder / "running").read_text())
    return sweep, {
        "sweep": sweep.pid,
        "launcher": int(Path(f"/proc/{sweep.pid}/task/{sweep.pid}/children").read_text()),
        "witness": int(status_field(rank, "PPid")),
        "rank": rank,
    }


def assert_only_the_second_try_counts(sweep, folder):
    assert "launch 1 does not count" in succeeds(finish(sweep)).stderr
    assert logs(folder) == ["later\n"] and len(records(folder)) == 1


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_launch_that_was_cut_short_does_not_count(tmp_path, sent):
    sweep, ids = start_sweep(tmp_path)
    os.kill(ids["launcher"], sent)
    assert_only_the_second_try_counts(sweep, tmp_path)


@pytest.mark.parametrize("victim", ["sweep", "launcher", "witness", "rank"])
def test_a_launch_that_was_suspended_does_not_count(tmp_path, victim):
    sweep, ids = start_sweep(tmp_path)
    stop(ids[victim])
    os.kill(ids[victim], signal.SIGCONT)
    # The signals woke the sweep, so it sleeps again only once it has had its look.
    wait_for_state(ids["sweep"], "asleep")
    (tmp_path / "go").touch()
    assert_only_the_second_try_counts(sweep, tmp_path)


def test_a_launch_whose_rank_ended_while_its_witness_was_suspended_does_not_count(tmp_path):
    sweep, ids = start_sweep(tmp_path)
    stop(ids["witness"])
    (tmp_path / "go").touch()
    wait_for_state(ids["rank"], "ended")
    os.kill(ids["witness"], signal.SIGCONT)
    assert_only_the_second_try_counts(sweep, tmp_path)


def test_a_suspension_is_noticed_though_it_is_over_before_the_sweep_looks(tmp_path, monkeypatch):
    waitid = os.waitid

    def waitid_of_a_starved_sweep(kind, launcher, options):
        stop(launcher)
        os.kill(launcher, signal.SIGCONT)
        event = waitid(kind, launcher, options | os.WNOHANG)
        os.kill(launcher, signal.SIGKILL)
        return event

    monkeypatch.setattr(os, "waitid", waitid_of_a_starved_sweep)
    # The sweep's signal handlers are not to outlast this test.
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    outcome = run_launch(["sleep", "600"], dict(os.environ), tmp_path / "log", timeout_s=600)
    assert outcome.disturbance == SUSPENDED

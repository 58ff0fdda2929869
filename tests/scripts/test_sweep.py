"""barrier-sweep."""

import time

from conftest import BUILD, LAUNCHER, QUICK, finish, refusal, run, start, succeeds

SWEEP = BUILD / "barrier-sweep"


def command(folder, *options, algorithm="counter"):
    own = ["-n", "2", "--launches", "3", "--launch-timeout", "100", "-o", folder, *options]
    return [SWEEP, *own, "--", "-a", algorithm, *QUICK]


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_killed_sweep_resumes_to_the_same_launches_and_mixes_no_settings(tmp_path):
    whole = succeeds(run(*command(tmp_path / "whole")))
    assert "median of 3 launches" in whole.stdout and "s left" in whole.stderr

    folder = tmp_path / "broken"
    process = start(*command(folder))
    while not (folder / "launch-002.log").exists() and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    finish(process)
    first = (folder / "launch-001.json").read_bytes()

    assert "resuming" in succeeds(run(*command(folder))).stderr
    assert files(folder) == files(tmp_path / "whole")
    assert (folder / "launch-001.json").read_bytes() == first

    assert "other settings" in refusal(run(*command(folder, algorithm="tree")))
    tuned = {"MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE": "0"}
    assert "other settings" in refusal(run(*command(folder), env=tuned))


def test_it_trusts_the_result_file_and_not_the_launcher(tmp_path):
    launcher = tmp_path / "my launcher"
    launcher.write_text(
        f'#!/bin/sh\ncase "$*" in *002.json) exit 0;; esac\n"{LAUNCHER}" "$@"\nexit 7\n'
    )
    launcher.chmod(0o755)
    done = run(*command(tmp_path / "out", "--launcher", f"'{launcher}' -n {{n}}"))
    assert done.returncode == 1 and "1 launch failed (2)" in done.stderr
    assert "median of 2 launches" in done.stdout
    assert files(tmp_path / "out")[:3] == ["launch-001.json", "launch-002.log", "launch-003.json"]


def test_a_launch_that_never_ends_is_ended(tmp_path):
    options = ["--launcher", "sh -c 'exec sleep 1000'", "--launch-timeout", "0.1"]
    done = run(*command(tmp_path, *options))
    assert done.returncode == 1 and done.stderr.count("--launch-timeout") == 3


def test_bad_options_stop_it_at_once_and_do_not_claim_the_folder(tmp_path):
    assert "unknown algorithm" in refusal(run(*command(tmp_path, algorithm="nope")))
    assert "cannot start" in refusal(run(*command(tmp_path, "--launcher", "no-such-launcher")))
    succeeds(run(*command(tmp_path, "--launches", "1")))

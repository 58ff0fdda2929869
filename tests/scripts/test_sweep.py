"""barrier-sweep."""

import json
import os
import re
import shutil
import socket
import time

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    LAUNCHER,
    OPEN_MPI,
    QUICK,
    ROOT,
    Result,
    finish,
    refusal,
    run,
    start,
    succeeds,
)
from made_up import sets_in

from barrier_tools.sweep.variables import timing_variables

SWEEP = BUILD / "barrier-sweep"


def command(folder, *options, algorithm="counter"):
    own = ["-n", "2", "--launches", "3", "--launch-timeout", "100", "-o", folder, *options]
    return [SWEEP, *own, "--", "-a", algorithm, *QUICK]


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_killed_sweep_resumes_to_the_same_launches_and_mixes_no_settings(tmp_path):
    whole = succeeds(run(*command(tmp_path / "whole")))
    assert "Across launches: median of 3 launches" in whole.stdout and "s left" in whole.stderr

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


@pytest.mark.slow
def test_a_hang_outlives_a_resumed_sweep_in_the_summary_the_page_and_the_gate(tmp_path):
    def sweep(name):
        words = command(name, "--launches", "1", algorithm="faulty:fault=moody")
        return run(*words, "--plugin", FAULTY, "--timeout", "1s", cwd=tmp_path)

    succeeds(sweep("healthy"))
    (tmp_path / "hang").touch()
    assert sweep("moody").returncode == 1
    (tmp_path / "hang").unlink()
    finding = "was hung in launch-001.try-1.partial.json"
    for done in (sweep("moody"), sweep("moody")):
        text = " ".join(done.stdout.split())
        assert (
            done.returncode == 1
            and finding in text
            and "faulty" not in text.partition("Fastest")[2]
        )
    assert files(tmp_path / "moody")[:2] == ["launch-001.json", "launch-001.try-1.log"]

    succeeds(run(BUILD / "barrier-plot", "moody", "--export", "t.json", cwd=tmp_path))
    assert finding in (tmp_path / "plots/index.html").read_text().partition("<figure")[0]
    table = json.loads((tmp_path / "t.json").read_text())["barrier_table"]
    assert "faulty" not in str(table["winners"]) and "hung" in str(table["rows"])
    gated = run(BUILD / "barrier-compare", "healthy", "moody", "--fail-above", "5", cwd=tmp_path)
    assert gated.returncode == 1 and "has become hung" in " ".join(gated.stdout.split())


def test_a_launch_that_never_ends_is_ended(tmp_path):
    options = ["--launcher", "sh -c 'exec sleep 1000'", "--launch-timeout", "0.1"]
    done = run(*command(tmp_path, *options))
    assert done.returncode == 1 and done.stderr.count("--launch-timeout") == 3
    done = succeeds(run(*command(tmp_path, "--launches", "1")))
    assert "launch-001.try-1.log" in done.stderr
    assert "--launch-timeout" in (tmp_path / "launch-001.try-1.log").read_text()


def test_bad_options_stop_it_at_once_and_do_not_claim_the_folder(tmp_path):
    assert "unknown algorithm" in refusal(run(*command(tmp_path, algorithm="nope")))
    assert "cannot start" in refusal(run(*command(tmp_path, "--launcher", "no-such-launcher")))
    succeeds(run(*command(tmp_path, "--launches", "1")))


def test_a_folder_of_the_first_format_resumes_unless_another_version_began_it(tmp_path):
    shutil.copy(ROOT / "tests/scripts/formats/format-1.json", tmp_path / "launch-001.json")
    version = run(BENCH, "--version").stdout
    settings = {
        "launcher": [LAUNCHER, *(["--bind-to", "none"] if OPEN_MPI else []), "-n", "2"],
        "options": ["-a", "counter", *QUICK],
        "build": version,
        "host": socket.gethostname(),
        "variables": timing_variables(os.environ),
        "plug-ins": [],
    }
    earlier = {"build": re.sub(r"[\d.]+", "0.1.0", version, count=1)}
    (tmp_path / "sweep.settings").write_text(json.dumps(settings | earlier))
    assert "0.1.0" in refusal(run(*command(tmp_path, "--launches", "2")))
    (tmp_path / "sweep.settings").write_text(json.dumps(settings))
    assert "1 of 2 are there" in succeeds(run(*command(tmp_path, "--launches", "2"))).stderr
    assert "without sets" in refusal(run(*command(tmp_path, "--set", "a=")))


def test_sets_have_their_own_variables_program_options_and_launcher_and_resume(tmp_path):
    (tmp_path / "other bench").write_text(f'#!/bin/sh\nexec "{BENCH}" "$@" --label other\n')
    (tmp_path / "other bench").chmod(0o755)
    sets = ["--set", "z=", "--set", "new=MPIR_CVAR_X='a b' './other bench' -a tree"]
    sets += ["--set-launcher", f"new=env UCX_MARK=1 {LAUNCHER}"]
    succeeds(run(*command("out", *sets, "--launches", "1"), cwd=tmp_path))
    done = succeeds(run(*command("out", *sets), cwd=tmp_path))
    assert "2 of 6 are there" in done.stderr and "were interleaved" in done.stdout
    assert "Old: z," in done.stdout and "MPIR_CVAR_X: unset -> a b" in done.stdout
    assert "UCX_MARK: unset -> 1" in done.stdout and "missing on one side: 2" in done.stdout
    assert Result(tmp_path / "out/new/launch-003.json").ours["label"] == "other"

    assert succeeds(run(BUILD / "barrier-compare", tmp_path / "out")).stdout == done.stdout
    assert [each.label for each in sets_in(tmp_path / "out")] == ["z", "new (other)"]
    assert "other settings" in refusal(run(*command("out", "--set", "z=A=1"), cwd=tmp_path))
    assert "with sets" in refusal(run(*command("out"), cwd=tmp_path))


def test_sets_take_turns_in_shuffled_order(tmp_path):
    sets = [word for name in "abc" for word in ("--set", f"{name}=")]
    done = run(*command(tmp_path, *sets, "--launches", "20", "--launcher", "true"))
    order = re.findall(r"(\w): launch (\d+) of", done.stderr)
    assert [int(index) for _, index in order] == sorted(list(range(1, 21)) * 3)
    assert len({name for name, _ in order[::3]}) > 1


def test_sets_that_are_refused_or_hang_lose_nothing_of_the_others(tmp_path):
    hanging = f"hangs=--plugin {FAULTY} -a faulty:fault=hangs:amount=10 --timeout 1s"
    sets = ["--set", "good=", "--set", "bad=-a nope", "--set", hanging, "--launches", "1"]
    done = run(*command(tmp_path, *sets))
    assert done.returncode == 1 and "unknown algorithm" in done.stderr and "1 hung" in done.stdout
    assert Result(tmp_path / "good/launch-001.json").ours["complete"]
    assert run(BUILD / "barrier-compare", tmp_path, "--fail-above", "5").returncode == 1


@pytest.mark.parametrize(
    "words, cause",
    [
        ("--set a=", "'a' twice"),
        ("--set ../b=", "no path"),
        ("--set ..=", "no path"),
        ("--set b", "NAME=WORDS"),
        ("--set b=absent/barrier-bench", "no such program"),
        ("--set b=true", "no barrier-bench"),
        ("--set b='", "cannot read --set b"),
        ("--set b=-ox.json", "cannot take -o"),
        ("--set-launcher b=srun", "no --set does"),
        ("--set b= --set-launcher b=absent", "the launcher 'absent'"),
    ],
)
def test_a_bad_set_is_refused_before_any_launch(tmp_path, words, cause):
    assert cause in refusal(run(*command(tmp_path, "--set", "a=", *words.split())))
    assert files(tmp_path) == []

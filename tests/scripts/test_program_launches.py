"""A program is run as its user would run it, and each launch knows what it read and loaded."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, LAUNCHER, finish, refusal, run, said, start, succeeds, wait_until
from studies import COMPARE, SWEEP, gate, logs, records, script, sweep

STEPS = BUILD / "tests/steps"
ONE_SET = ["--set", "only="]
# No MPI is needed to run a script once.
DIRECTLY = ["--launcher", "env N={n}"]


def test_each_launch_gets_the_standard_input_and_a_resume_needs_the_same(tmp_path):
    def steps(count):
        (tmp_path / "input").write_text(f"{count}\n")
        with (tmp_path / "input").open() as file:
            return sweep(tmp_path, "--program", STEPS, "%f s", ranks=2, stdin=file)

    succeeds(steps(7))
    assert [log.partition(";")[0] for log in logs(tmp_path)] == ["read 7"] * 4
    assert "4 of 4 are there" in succeeds(steps(7)).stderr
    assert "standard input" in refusal(steps(8))


@pytest.mark.parametrize("comes_late", [False, True])
def test_a_pipe_is_passed_on_whenever_it_speaks(tmp_path, comes_late):
    script(tmp_path / "app", "touch running; cat")
    words = ["-n", 1, "-o", "study", "--launches", 2, *DIRECTLY, *ONE_SET, "--program", "./app"]
    process = start(SWEEP, *words, cwd=tmp_path, stdin=subprocess.PIPE)
    if comes_late:
        wait_until((tmp_path / "running").exists)
    process.stdin.write("x" * 200_000)
    succeeds(finish(process))
    assert logs(tmp_path) == ["x" * 200_000] * 2


def test_a_pipe_that_stays_silent_does_not_hold_the_sweep_up(tmp_path):
    reading_end, writing_end = os.pipe()
    with open(reading_end) as silent, open(writing_end, "w"):
        succeeds(sweep(tmp_path, *DIRECTLY, *ONE_SET, "--program", "true", stdin=silent))


def test_a_figure_is_the_programs_own_and_whole_and_its_line_is_shown_once(tmp_path):
    sets = ["--set", "library=", "--set", "tuned=--verbose"]
    figure = ["--figure", "took ([0-9.]+)", "--program", STEPS, "took 1.10E-02 ms"]
    done = succeeds(sweep(tmp_path, *sets, *figure, ranks=2, BARRIER_BENCH_TAKE_OVER=1))
    assert [each["figure"] for each in records(tmp_path)] == [0.011] * 4
    assert "set-up took" in logs(tmp_path)[-1]
    assert done.stderr.count("the figure is 0.011, from: read 0; took 1.10E-02 ms") == 2


def test_any_path_and_argument_reaches_the_program(tmp_path):
    script(tmp_path / "N=64/my app", """printf '%s|' "$@" """)
    words = ["it's", "%41", "a\nb", "é", "--help", "-x"]
    succeeds(sweep(tmp_path, "--program", "./N=64/my app", *words, launches=1))
    assert logs(tmp_path) == ["|".join(words) + "|"] * 2


@pytest.mark.parametrize("ending", ["exit 3", "kill -SEGV $$", "kill -TERM $$"])
def test_a_failure_counts_though_the_launcher_hides_it(tmp_path, ending):
    launcher = script(tmp_path / "launch", f'{LAUNCHER} "$@"; exit 0')
    script(tmp_path / "app", ending)
    done = sweep(tmp_path, "--launcher", launcher, *ONE_SET, "--program", "./app", launches=1)
    assert done.returncode == 1 and "FAILED: only failed in 1 of 1" in done.stdout


def test_a_launch_of_which_no_rank_was_heard_is_no_result(tmp_path):
    done = sweep(tmp_path, "--launcher", "true", *ONE_SET, "--program", "true", launches=1)
    assert done.returncode == 1 and "standard error" in done.stderr and not records(tmp_path)


def test_more_failures_than_the_old_side_had_fail_the_gate_even_once_made_up_for(tmp_path):
    script(tmp_path / "app", 'echo >>"$SIDE"; [ "$(wc -l <"$SIDE")" -gt "$FAILURES" ]')
    sets = ["--set", "old=SIDE=a FAILURES=1", "--set", "new=SIDE=b FAILURES=4"]
    for _ in range(2):
        assert sweep(tmp_path, *DIRECTLY, *sets, "--program", "./app", launches=6).returncode == 1
        assert gate(tmp_path).returncode == 1
    assert len(records(tmp_path)) == 12
    succeeds(run(COMPARE, "study/new", "study/old", "--fail-above", "1e9", cwd=tmp_path))


def test_files_that_it_reads_are_part_of_what_ran_and_those_that_it_writes_are_not(tmp_path):
    script(tmp_path / "app", 'date +%N >"$2"')
    (tmp_path / "mesh").write_text("coarse")
    words = [*DIRECTLY, "--program", "./app", "--in=mesh", "out"]
    for launches in (2, 2, 3):
        succeeds(sweep(tmp_path, *words, launches=launches))
    (tmp_path / "mesh").write_text("fine")
    assert "the input 'mesh': " in refusal(sweep(tmp_path, *words, launches=3))


@pytest.mark.parametrize("through_a_script", [False, True])
def test_so_are_the_libraries_that_it_loads(tmp_path, through_a_script):
    library = Path(shutil.copy(BUILD / "tests/libstand_in.so", tmp_path))
    script(tmp_path / "app", f"LD_PRELOAD={library} sleep 3")
    words = [*DIRECTLY, *ONE_SET, "--program", "./app"]
    if not through_a_script:
        words[-3:] = [
            f"only=LD_LIBRARY_PATH={tmp_path}",
            "--program",
            BUILD / "tests/stand_in_user",
        ]
    succeeds(sweep(tmp_path, *words, launches=1))
    succeeds(sweep(tmp_path, *words, launches=1))
    library.write_bytes(library.read_bytes() + b"\0")
    assert library.name in refusal(sweep(tmp_path, *words, launches=1))


def test_a_library_that_only_one_launch_was_seen_to_load_is_no_difference(tmp_path):
    library = BUILD / "tests/libstand_in.so"
    script(tmp_path / "app", f"[ -e ran ] || LD_PRELOAD={library} sleep 3; touch ran")
    succeeds(sweep(tmp_path, *DIRECTLY, *ONE_SET, "--program", "./app"))
    loaded = [[file["name"] for file in each["identity"]["files"]] for each in records(tmp_path)]
    assert [library.name in names for names in loaded] == [True, False]


def test_failures_of_a_command_that_never_worked_do_not_count_against_the_mended_one(tmp_path):
    words = [*DIRECTLY, "--figure", r"time (\d+)", "--program", "./app"]
    script(tmp_path / "app", "echo no figure")
    assert sweep(tmp_path, *words).returncode == 1
    script(tmp_path / "app", "echo time 5")
    assert "FAILED" not in said(succeeds(sweep(tmp_path, *words)))
    assert "no figure" in (tmp_path / "study/tuned/launch-002.try-1.log").read_text()

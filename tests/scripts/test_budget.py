"""--dry-run and --budget of barrier-sweep, and the measuring part of the quickstart."""

import json
import re

import pytest
from conftest import BUILD, LAUNCHER, needs_two_cpus, refusal, run, succeeds

from barrier_tools.sweep.budget import Budget, read_budget
from barrier_tools.cli import UserError
from barrier_tools.sweep.run_plan import Part, RunPlan, Size

SWEEP = BUILD / "barrier-sweep"
# A whole launch takes 5 + 8 * (1 + 100 * 0.2) = 173 s.
PLAN = RunPlan(100, 5, [Part(2**power, 30, 1, 0.2) for power in range(1, 9)])


def turns_within(seconds, slowdown=1.0, finished=0):
    """On a made-up clock, where a launch takes `slowdown` times what its plan says."""
    now = [0.0]
    budget = Budget(seconds, lambda: now[0])
    budget.follow([PLAN])
    sizes = []
    while finished + len(sizes) < 10 and (
        size := budget.size_of_next_turn(finished + len(sizes), 10)
    ):
        sizes.append(size)
        now[0] += slowdown * PLAN.seconds(size)
        budget.note_turn(size, slowdown * PLAN.seconds(size))
    assert now[0] <= seconds
    return sizes


def test_launches_go_first_then_rounds_then_rank_counts_and_six_launches_last():
    assert turns_within(3600) == [Size(100, 8)] * 10
    assert turns_within(1500) == [Size(100, 8)] * 8
    for seconds, rounds, counts in (
        (600, range(45, 60), 8),
        (100, range(6, 9), 4),
        (45, range(1, 6), 1),
    ):
        sizes = turns_within(seconds)
        assert len(sizes) == 6 and all(size.rounds in rounds for size in sizes), sizes
        assert {size.rank_counts for size in sizes} == {counts}
    assert len(turns_within(25)) == 3


@pytest.mark.parametrize("slowdown", [0.3, 0.8, 1.3, 3])
@pytest.mark.parametrize("seconds", [200, 400, 900])
def test_six_launches_end_in_time_though_the_plan_is_wrong(seconds, slowdown):
    assert len(turns_within(seconds, slowdown)) >= 6


def test_a_resumed_sweep_counts_the_launches_that_are_there():
    assert turns_within(300, finished=5) == [Size(100, 8)]
    assert turns_within(100, finished=6) == []


def test_the_largest_and_least_rank_counts_are_the_last_to_go():
    kept = [PLAN.rank_counts(Size(6, count)) for count in (1, 2, 3)]
    assert kept == [[256], [2, 256], [2, 16, 256]]
    asked = ["--ranks=pow2", "--rounds", "100", "-a", "tree"]
    assert PLAN.options(asked, Size(6, 2)) == ["-a", "tree", "--rounds", "6", "--ranks", "2,256"]
    assert PLAN.options(asked, PLAN.whole) == asked


def test_a_budget_is_a_time_with_its_unit():
    assert [read_budget(text) for text in ("25s", "20min", "1.5H", " 2 min")] == [
        25,
        1200,
        5400,
        120,
    ]
    for text in ("20", "0s", "-1s", "1e9h", "soon", ""):
        with pytest.raises(UserError, match="such as 90s"):
            read_budget(text)


def test_a_dry_run_plans_for_a_big_node_and_leaves_no_folder(tmp_path):
    def lines(*options):
        own = ["-n", "256", "-o", tmp_path / "node", "--dry-run", *options]
        return succeeds(run(SWEEP, *own, "--", "--ranks", "pow2", "-a", "tree")).stdout.splitlines()

    assert re.fullmatch(r"24 cases, about \d+ min", lines()[-1])
    assert lines("--set", "a=", "--set", "b=-t shm")[-1].startswith("40 cases, about")
    within = lines("--budget", "90s")
    assert int(re.fullmatch(r"24 cases, about (\d+) s", within[-1])[1]) <= 90
    assert "6 launches of" in within[1] and "4 of 10 launches" in within[2]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--budget", "20"], "such as 90s"),
        (["--dry-run", "--budget", "1s"], "too short for one launch"),
        (["--dry-run", "--", "-a", "nothing"], "nothing"),
        (["--", "--dry-run"], "before the --"),
        (["--dry-run", "--program", "true"], "cannot tell how long"),
    ],
)
def test_what_cannot_be_planned_is_refused(tmp_path, options, cause):
    assert cause in refusal(run(SWEEP, "-n", "2", "-o", tmp_path, *options))


def launcher_that(tmp_path, script):
    path = tmp_path / "launcher"
    path.write_text(f'#!/bin/sh\n{script}\nexec {LAUNCHER} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.slow
def test_a_budget_cuts_the_rounds_and_the_summary_and_page_say_so_until_it_is_made_up_for(tmp_path):
    # By this plan launches are slow. Really they take no time, on any machine.
    plan = {"rounds": 9999, "start_s": 0, "parts": [Part(1, 1, 0, 5)._asdict()]}
    answer = json.dumps({"barrier_plan": plan}, separators=",:")
    script = f"case $* in *--dry-run*) [ -e {tmp_path}/node/launch-001.json ] || "
    script += f"{{ echo '{answer}'; exit; }}; esac"
    own = ["-n", "1", "-o", tmp_path / "node", "--launcher", launcher_that(tmp_path, script)]
    options = ["--", "-a", "counter", "--baseline", "counter", "--min-time", "1us", "--rounds=9999"]
    done = succeeds(run(SWEEP, *own, "--launches", "1", "--budget", "2min", *options))
    launch = json.loads((tmp_path / "node/launch-001.json").read_text())["barrier_bench"]
    rounds = launch["environment"]["rounds"]
    said = f"Left out to meet the budget: {9999 - rounds} of each launch's 9999 rounds."
    assert launch["complete"] and 10 < rounds < 20 and said in done.stdout
    succeeds(run(BUILD / "barrier-plot", tmp_path / "node", "-o", tmp_path / "report"))
    assert said.replace("'", "&#39;") in (tmp_path / "report/index.html").read_text()
    resumed = succeeds(run(SWEEP, *own, "--launches", "2", *options))
    assert f"budget: 0 to {9999 - rounds} of each" in resumed.stdout


def test_a_launch_that_overruns_the_budget_is_ended_and_is_no_result(tmp_path):
    own = ["-n", "1", "-o", tmp_path / "study", "--budget", "2s", "--launcher"]
    done = run(SWEEP, *own, launcher_that(tmp_path, "exec sleep 1000"), "--program", "true")
    assert done.returncode == 1 and "fit in the budget" in done.stderr
    assert list(tmp_path.glob("study/*/launch-*.json")) == []


@needs_two_cpus
@pytest.mark.slow
def test_the_quickstart_uses_the_launcher_for_all_parts_and_resumes(tmp_path):
    # Short samples make it quick, whatever the command.
    script = f"""echo "$*" >>{tmp_path}/launches
case $* in *" map "*) ;; *) set -- "$@" --min-time 10us -a counter;; esac"""
    folder = tmp_path / "my node"
    command = [BUILD / "scripts/quickstart", "--ranks", "2", "--out", folder, "--budget="]
    command += ["--launcher", launcher_that(tmp_path, script)]

    def launches():
        (tmp_path / "launches").write_text("")
        said = succeeds(run(*command))
        assert "short-delay" not in said.stderr and "clock-cost" not in said.stderr
        return (tmp_path / "launches").read_text().splitlines()

    assert len(launches()) == 6 + 2
    page = (folder / "index.html").read_text()
    assert "Noise took" in page and "includes one read of the clock" in page
    for name in ("launch-004.json", "map.json"):
        (folder / name).unlink()
    check, *measuring = launches()
    assert "--dry-run" in check
    assert [line.rpartition("/")[2] for line in measuring] == ["launch-004.json", "map.json"]

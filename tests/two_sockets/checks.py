"""For scripts/dev/check-two-sockets: CPUs 0-3 are on one NUMA node, and 4-7 on another."""

import json
import os
import re
import signal
from pathlib import Path

import pytest
from conftest import BENCH, LAUNCHER, finish, mpich_only, ranks_writing_to, run, start, wait_until

BRIEF = ["-a", "counter", "--baseline", "counter", "--wait", "yield", "--rounds", "2"]


def look_at_ranks(tmp_path, ranks, words, look):
    """Calls `look` with each rank's process id, in the midst of a run."""
    path = tmp_path / "run.json"
    process = start(LAUNCHER, "-n", ranks, *words, "-a", "counter", "--rounds", "10000", "-o", path)
    wait_until(lambda: path.with_name("run.partial.json").exists() or process.poll() is not None)
    pids = ranks_writing_to(path)
    assert len(pids) == ranks, finish(process).stderr
    try:
        return [look(pid) for pid in pids]
    finally:
        os.kill(pids[0], signal.SIGTERM)
        finish(process)


def share_at_home(pid):
    (cpu,) = os.sched_getaffinity(pid)
    pages = [0, 0]
    for line in Path(f"/proc/{pid}/numa_maps").read_text().splitlines():
        if " anon=" in line:
            for node, count in re.findall(r" N(\d)=(\d+)", line):
                pages[int(node)] += int(count)
    return pages[cpu // 4] / sum(pages)


@pytest.mark.parametrize("options", [["--placement", "spread"], [], ["--cpus", "2-7"]], ids=str)
def test_private_pages_are_on_their_ranks_node(tmp_path, options):
    shares = look_at_ranks(tmp_path, 6, [BENCH, *options], share_at_home)
    print("at home:", *(f"{share:.0%}" for share in shares))
    assert min(shares) >= 0.85


@mpich_only
@pytest.mark.parametrize(
    "placement, masks",
    [("auto", [{0}, {4}, {1}, {5}]), ("launcher", [{0, 1, 2, 3}, {4, 5, 6, 7}] * 2)],
)
def test_ranks_that_are_bound_to_a_socket_are_pinned_unless_told_otherwise(
    tmp_path, placement, masks
):
    words = ["-bind-to", "socket", BENCH, "--placement", placement]
    assert look_at_ranks(tmp_path, 4, words, os.sched_getaffinity) == masks


def test_placements_are_as_explained_and_those_that_leave_home_say_so(bench):
    axes = ["--placement", "compact,spread,smt", "--ranks", "3,6"]
    result = bench(6, *BRIEF, *axes)
    explained = json.loads(run(BENCH, "explain", "-a", "tree", *axes, "--json").stdout)
    assert len(explained) == 6
    assert [each["cpus"] for each in result.cases] == [each["cpus"] for each in explained]
    assert result.case("counter/shm/ranks:6/spread")["cpus"] == [0, 4, 1, 5, 2, 6]
    spread = [case["name"] for case in result.cases if case["placement"] == "spread"]
    assert result.warnings["remote-pages"]["cases"] == spread
    assert "binding-failed" not in result.warnings


def test_each_socket_can_have_a_team_and_the_overcommitted_machine_names_no_winner(bench):
    result = bench(8, *BRIEF, "--teams", "2")
    (case,) = result.cases
    assert (case["status"], case["ranks"], case["cpus"]) == ("ok", 4, list(range(8)))
    assert case["checked_episodes"] >= 54
    assert "stalled" in result.warnings and "No winner" in result.done.stdout
    assert not {"remote-pages", "speed-changed"} & set(result.warnings)
    assert result.ours["environment"]["kernel_options"] == "mitigations=off"


@pytest.mark.parametrize("machine", [[], ["--topology", "pack:2 l3:2 core:2 pu:1"]], ids=str)
def test_the_catalogue_passes_on_this_machine_and_as_if_on_another(bench, machine):
    result = bench(
        8, "verify", *machine, "--wait", "yield", "--episodes", "20", "--timeout", "2min"
    )
    assert len(result.cases) >= 29 and {case["status"] for case in result.cases} == {"ok"}

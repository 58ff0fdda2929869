"""Checking barriers on real processes."""

import platform
import re

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    QUICK,
    SANITIZED,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    refusal,
    succeeds,
)


def test_our_barriers_pass_with_every_kind_of_flag_and_wait(bench):
    algorithms = (
        "dissemination:radix=3,all-to-all:flags=pull:padding=4,tournament:flags=pull:poll=rmw,"
        "layered:flags=push-packed-swept,hierarchical:padding=8,combining-tree:radix=2,"
        "sense-reversal,counter,tuned"
    )
    result = bench(
        7, "verify", "-a", algorithms, "--wait", "yield,sleep,adaptive,nap", "--episodes", "100"
    )
    assert len(result.cases) == 40
    assert all(case["status"] == "ok" and case["checked_episodes"] > 107 for case in result.cases)
    assert {case["checks"]["processes"]["result"] for case in result.cases} == {"passed"}
    assert " correct, 0 wrong or hung, 0 skipped" in result.done.stdout


@pytest.mark.parametrize("ranks", [2, 3])
def test_barriers_that_release_early_get_no_time_and_the_others_still_run(bench, ranks):
    wrong = ["faulty:fault=no-wait", "faulty:fault=strands", "no-release", "stray"]
    algorithms = ",".join([*wrong, "faulty", "dissemination"])
    result = bench(ranks, "--plugin", FAULTY, "-a", algorithms, *QUICK, status=1)
    for case in result.cases:
        if case["name"].split("/")[0] in wrong:
            assert (case["status"], case["median_ns"], result.rows(case)) == ("wrong", None, [])
            left_early = case["reason"].count("rank ") == 2 and " before " in case["reason"]
            # On a busy machine, the stranded rank may be noticed first.
            assert left_early or ("strands" in case["name"] and "deadlock" in case["reason"])
            assert f"{case['name']} is wrong" in result.done.stderr
        else:
            assert case["status"] == "ok" and len(result.rows(case)) == 6
    assert result.ours["complete"]


@pytest.mark.parametrize("rank", [0, 1])
def test_a_barrier_that_crashes_or_throws_is_wrong_and_the_others_are_still_checked(bench, rank):
    names = f"faulty:amount={rank}:fault=crashes,throws,none"
    result = bench(3, "verify", "--plugin", FAULTY, "-a", names, "--episodes", "9", status=1)
    crashes, throws, right = result.cases
    assert f"rank {rank} crashed in it (Segmentation fault)" in crashes["reason"]
    assert f"on rank {rank} it threw 'no luck today'" in throws["reason"]
    assert right["status"] == "ok"


def test_a_fault_in_one_episode_of_fifty_is_found(bench):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=rare", "--episodes", "20000"]
    assert bench(2, "verify", *options, status=1).cases[0]["status"] == "wrong"


@needs_two_cpus
@pytest.mark.skipif(platform.machine() != "x86_64", reason="streaming stores are x86's")
def test_a_barrier_that_does_not_order_streaming_stores_is_found(bench):
    # The first fault ends it, but none shows while a virtual machine's CPUs share a core.
    options = ["--plugin", FAULTY, "-a", "unfenced", "--episodes", "100000000"]
    assert bench(2, "verify", *options, status=1).cases[0]["status"] == "wrong"
    assert (
        bench(2, "verify", "-a", "dissemination/shm", "--episodes", "100000").cases[0]["status"]
        == "ok"
    )


@mpich_only
def test_verify_finds_faults_on_several_nodes(bench):
    algorithms = "stray,faulty:fault=no-wait,faulty:fault=rare,no-release,tree"
    options = ["--plugin", FAULTY, "-a", algorithms, "--wait", "yield,nap", "--episodes", "5000"]
    result = bench(5, "verify", *options, env={"MPIR_CVAR_NUM_CLIQUES": "2"}, status=1)
    assert [case["status"] for case in result.cases] == ["wrong"] * 10 + ["ok"] * 4


@needs_two_cpus
def test_tuned_stays_a_barrier_across_the_reviews_that_it_has_in_a_program(bench):
    result = bench(2, "verify", "-a", "tuned", "--wait", "adaptive", "--episodes", "250000")
    assert result.cases[0]["status"] == "ok"


def test_faults_of_the_phases_alone_are_found(bench):
    algorithms = "phases:fault=test,phases:fault=complete,phases,bits"
    result = bench(3, "verify", "--plugin", FAULTY, "-a", algorithms, "--episodes", "50", status=1)
    assert [case["status"] for case in result.cases] == ["wrong", "wrong", "ok", "ok"]


def test_an_arrive_that_blocks_is_found_to_hang():
    options = ["--plugin", FAULTY, "-a", "phases:fault=arrive", "--timeout", "2s"]
    done = mpiexec(2, BENCH, "verify", *options)
    assert done.returncode == 1 and "1 wrong or hung" in done.stdout


def test_barriers_see_the_machine_that_is_imagined(bench):
    options = ["verify", "--plugin", FAULTY, "-a", "two-packages/shm", "--episodes", "20"]
    machine = ["--topology", "pack:2 core:4 pu:1"]
    result = bench(3, *options, *machine, "--cpus", "2-6")
    assert result.cases[0]["status"] == "ok" and "As if on 2 packages" in result.done.stdout
    assert result.ours["environment"]["imagined_topology"].startswith("2 packages")
    assert bench(3, *options, *machine, status=1).cases[0]["status"] == "wrong"
    launcher = mpiexec(1, BENCH, *options, *machine, "--placement", "launcher")
    assert "no launcher to place ranks" in refusal(launcher)


def test_the_barriers_that_follow_the_machine_pass_on_an_uneven_one(bench):
    machine = ["--topology", "pack:2 l3:2 core:3 pu:1", "--cpus", "0-3,6-8,10-11"]
    algorithms = "layered:levels=x2,g2-x2,x2-g2-x2,g2:release=flat,grouped-counter,tuned"
    result = bench(9, "verify", *machine, "-a", algorithms, "--episodes", "30")
    assert [case["status"] for case in result.cases] == ["ok"] * 10


@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_a_store_makes_a_system_call_only_if_somebody_sleeps():
    def wakes(ranks):
        counted = ["env", f"LD_PRELOAD={BUILD}/tests/wake_counter.so", BENCH]
        options = ["-a", "sense-reversal", "--wait", "sleep", "--episodes", "3000"]
        report = succeeds(mpiexec(ranks, *counted, "verify", *options)).stderr
        return max(map(int, re.findall(r"wakes: (\d+)", report)))

    assert wakes(1) < 10 < wakes(3)

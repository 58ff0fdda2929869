"""The other ways to synchronise a node: one-sided MPI, the library's other calls, and threads."""

import json
import re
import statistics

import pytest
from conftest import (
    BENCH,
    BUILD,
    CPUS,
    FAULTY,
    QUICK,
    SANITIZED,
    mpich_only,
    needs_two_cpus,
    run,
    succeeds,
)

SPIES = ["--plugin", BUILD / "tests/spies.so"]
HAS_OPENMP = "this build has no OpenMP" not in run(BENCH, "--list").stdout
needs_openmp = pytest.mark.skipif(not HAS_OPENMP, reason="needs OpenMP")
preloads = pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")


def test_every_schedule_passes_over_rma_and_a_broken_one_does_not(bench):
    schedules = re.findall(r"^  (\S+) +shm,mpi,rma ", run(BENCH, "--list").stdout, re.MULTILINE)
    options = ["--plugin", FAULTY, "-a", ",".join([*schedules, "no-release"]), "-t", "rma"]
    result = bench(8, "verify", *options, "--ranks", "2,3,5,8", "--episodes", "30", status=1)
    assert len(schedules) >= 9
    assert [case["status"] for case in result.cases] == (["ok"] * len(schedules) + ["wrong"]) * 4


def test_rma_outlasts_its_one_byte_of_episodes_under_each_wait(bench):
    waits = "auto,yield,sleep,adaptive,nap"
    result = bench(
        2, "verify", "-a", "dissemination/rma,tree/rma", "--wait", waits, "--episodes", "600"
    )
    assert [case["status"] for case in result.cases] == ["ok"] * 10


def test_rma_is_timed_whole_and_split_but_only_when_asked_for(bench):
    options = ["-a", "tree", "--pattern", "back-to-back,overlap", *QUICK]
    timed = [
        case for case in bench(2, *options, "-t", "mpi,rma").cases if case["transport"] == "rma"
    ]
    assert [(case["median_ns"] > 0, case["same_as"]) for case in timed] == [(True, None)] * 2
    assert {case["transport"] for case in bench(1, "--rounds", "1", "--min-time", "1us").cases} == {
        "shm",
        "mpi",
    }


@mpich_only
def test_windows_span_nodes_and_threads_do_not(bench):
    options = ["-a", "dissemination/rma,mpi-win-fence,std-barrier", "--episodes", "30"]
    rma, fence, threads = bench(3, "verify", *options, env={"MPIR_CVAR_NUM_CLIQUES": "2"}).cases
    assert (rma["status"], fence["status"]) == ("ok", "ok") and "several nodes" in threads["reason"]


def test_a_barrier_that_frees_a_window_runs_at_several_rank_counts(bench):
    options = ["--plugin", BUILD / "tests/window_plugin.so", "-a", "fence", "--ranks", "3,2"]
    result = bench(3, "verify", *options, "--episodes", "4", "--timeout", "20s")
    assert result.done.stderr.count("the window is freed") == 5


@preloads
def test_a_fence_that_is_no_barrier_is_a_finding_and_no_failure(bench):
    env = {"LD_PRELOAD": str(BUILD / "tests/no_fence.so")}
    fence, allreduce, _ = bench(2, "-a", "mpi-win-fence,mpi-allreduce", *QUICK, env=env).cases
    assert (fence["status"], fence["median_ns"], allreduce["status"]) == ("skipped", None, "ok")
    assert re.match(r"in this library it is no barrier.*rank . left before", fence["reason"])


def test_rivals_are_all_baselines_and_are_plotted(bench, tmp_path):
    baselines = re.findall(r"^  (\S+)", run(BENCH, "--list").stdout.split("\n\n")[1], re.MULTILINE)
    result = bench(2, "-a", "rivals,tree", "-t", "shm,mpi,rma", *QUICK)
    assert [case["algorithm"] for case in result.cases] == [*baselines, *["tree"] * 3]
    assert result.case("std-barrier/threads/ranks:2/")["median_ns"] > 0
    openmp = result.case("openmp/threads/")
    assert openmp["median_ns"] > 0 if HAS_OPENMP else openmp["reason"] == "this build has no OpenMP"

    plot = [BUILD / "barrier-plot", result.path, "-o", tmp_path, "--export", tmp_path / "table.csv"]
    succeeds(run(*plot, "-a", "rivals,tree/rma", "-t", "mpi"))
    table = (tmp_path / "table.csv").read_text()
    assert "std-barrier/threads" in table and "tree/mpi" not in table and "pthread" not in table
    assert all(
        text in (tmp_path / "ranking.svg").read_text() for text in ("tree/rma", "Half-filled")
    )


def test_threads_take_each_pattern_that_needs_no_split_form(bench):
    options = ["-a", "std-barrier", "--baseline", "std-barrier", "--teams", "2", "--rounds", "1"]
    patterns = "per-call,late,random,work:bytes=4096,overlap"
    *timed, overlap, _ = bench(4, *options, "--pattern", patterns, "--min-time", "10us").cases
    assert [(case["status"], len(case["cpus"])) for case in timed] == [("ok", 4)] * 4
    assert overlap["reason"] == "std-barrier has no split form"


@needs_two_cpus
def test_threads_sit_on_the_teams_cpus_and_are_checked(bench):
    result = bench(
        2, "verify", *SPIES, "-a", "open-threads,std-barrier", "--episodes", "200", status=1
    )
    wrong, right = result.cases
    assert (wrong["status"], right["status"]) == ("wrong", "ok")
    # Before the checks, the threads are only tried.
    ends = sorted(re.findall(r"thread (.) ended on CPU (\d+) of (\d+)", result.done.stderr)[2:])
    assert ends == [(str(thread), str(cpu), "1") for thread, cpu in enumerate(wrong["cpus"])]


@needs_openmp
@needs_two_cpus
def test_openmp_is_named_and_leaves_the_ranks_as_they_were(bench):
    env = {"OMP_PROC_BIND": "true", "OMP_PLACES": f"{{{CPUS[1]}}}", "OMP_WAIT_POLICY": "active"}

    def launch(algorithms):
        result = bench(2, *SPIES, "-a", algorithms, *QUICK, env=env)
        return result, re.findall(
            r"spy: \S+ (rank=. cpu=\d+ of=\d+) threads=(\d+) (\S+)", result.done.stderr
        )

    _, alone = launch("spy")
    result, beside = launch("openmp,spy")
    assert {(place, level) for place, _, level in beside} == {
        (place, level) for place, _, level in alone
    }
    # Now and then a thread of the library's, or one that is about to sleep, is running too.
    assert statistics.median(int(count) for place, count, _ in beside if "rank=0" in place) == 1
    runtime = result.case("openmp")["runtime"]
    assert (
        re.fullmatch(r"lib\w*omp\S*, wait policy active", runtime) and runtime in result.done.stdout
    )


@needs_openmp
def test_several_teams_of_openmp_threads_run_and_end(bench):
    options = ["-a", "openmp", "--teams", "2", "--episodes", "4"]
    assert (
        bench(4, "verify", *options, env={"OMP_WAIT_POLICY": "active"}).cases[0]["status"] == "ok"
    )


@needs_openmp
def test_openmp_is_skipped_where_it_gives_too_few_threads(bench):
    case = bench(2, "verify", "-a", "openmp", env={"OMP_THREAD_LIMIT": "1"}).cases[0]
    assert case["status"] == "skipped" and "1 of 2 threads" in case["reason"]


@pytest.fixture
def long_lines(tmp_path):
    xml = succeeds(run("lstopo-no-graphics", "-i", "l2:1 core:4 pu:1", "--of", "xml", "-")).stdout
    (tmp_path / "long.xml").write_text(xml.replace('cache_linesize="64"', 'cache_linesize="256"'))
    return ["--topology", tmp_path / "long.xml"]


def test_on_cache_lines_of_256_bytes_no_two_default_flags_share_one(bench, long_lines):
    result = bench(
        3, "verify", *SPIES, "-a", "spy,dissemination/shm,tuned", *long_lines, "--episodes", "4"
    )
    assert set(re.findall(r"spy: lines=(\d+)", result.done.stderr)) == {"9"}
    assert result.ours["environment"]["cache_line_bytes"] == 256
    assert [case["parameters"].get("padding") for case in result.cases] == [256, 256, None]


def test_the_model_knows_which_flags_share_a_long_line(long_lines, tmp_path):
    (tmp_path / "map.csv").write_text("".join("100," * row + ",\n" for row in range(4)))

    def predicted(*machine):
        options = [
            "-a",
            "all-to-all:padding=128,256,all-to-all",
            "--latencies",
            tmp_path / "map.csv",
        ]
        records = json.loads(succeeds(run(BENCH, "explain", *options, *machine, "--json")).stdout)
        return [record["predicted_ns"]["shm"] for record in records]

    shared, apart, default = predicted(*long_lines)
    assert shared != apart == default
    assert predicted("--topology", "l2:1 core:4 pu:1") == [apart] * 3


@mpich_only
@needs_two_cpus
def test_the_librarys_progress_thread_is_named_as_the_cause_of_preemption(bench):
    options = ["-a", "counter", "--baseline", "counter", "--cpus", f"{CPUS[0]},{CPUS[1]}"]
    two_cpus = ["taskset", "-c", f"{CPUS[0]},{CPUS[1]}"]
    env = {"MPIR_CVAR_ASYNC_PROGRESS": "1"}
    result = bench(2, *options, "--rounds", "20", "--min-time", "20ms", env=env, prefix=two_cpus)
    message = result.warnings["preempted"]["message"]
    assert "own progress thread" in message and "Unset MPIR_CVAR_ASYNC_PROGRESS" in message

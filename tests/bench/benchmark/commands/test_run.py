"""The main job."""

import csv
import re
import statistics
from pathlib import Path

import pytest
from conftest import (
    BENCH,
    BUILD,
    CPUS,
    FAULTY,
    OPEN_MPI,
    QUICK,
    SANITIZED,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    run,
    small_disk,
    succeeds,
)


@pytest.mark.parametrize("section, counts, fewest", [(0, range(1, 10), 12), (1, [1, 2, 3, 5], 6)])
@pytest.mark.slow
def test_every_algorithm_runs_at_many_rank_counts(bench, section, counts, fewest):
    # Oversubscribed, the baselines spin through whole time slices, so they get fewer counts.
    listed = run(BENCH, "--list").stdout.split("\n\n")[section]
    names = re.findall(r"^  (\S+) +(?:shm|mpi)", listed, re.MULTILINE)
    options = [
        "-a",
        ",".join(names),
        "--baseline",
        "counter",
        "--ranks",
        ",".join(map(str, counts)),
    ]
    result = bench(max(counts), *options, "--rounds", "1", "--min-time", "10us")
    assert len(names) >= fewest and set(names) <= {case["algorithm"] for case in result.cases}
    for case in result.cases:
        if not case.get("reason", "").startswith("this build has no"):
            assert case["status"] == "ok" and case["median_ns"] > 0, case
            assert case["checked_episodes"] > 0 and len(case["cpus"]) == case["ranks"]
        assert case["oversubscribed"] == (case["ranks"] > len(CPUS))
        assert (case["handover_ns"] is None) == (case["oversubscribed"] or case["ranks"] == 1)
    assert len(result.cases) == len(counts) * sum(case["ranks"] == 1 for case in result.cases)


def test_concurrency_kits_barriers_are_timed_or_say_why_not(bench):
    cases = bench(2, "-a", "ck-centralized,ck-dissemination", *QUICK).cases[:2]
    if "not available: this build has no Concurrency Kit" in run(BENCH, "--list").stdout:
        assert all(
            case["status"] == "skipped" and "Concurrency Kit" in case["reason"] for case in cases
        )
        pytest.skip("needs Concurrency Kit")
    assert [case["status"] for case in cases] == ["ok", "ok"]


@needs_two_cpus
def test_the_result_file_has_format_1_and_its_figures_follow_from_its_samples(bench):
    result = bench(2, "-a", "tree:radix=4", "-t", "shm", "--seed", "5", *QUICK)
    tree, baseline = result.cases
    expected = {
        "name": "tree:radix=4/shm/ranks:2/compact/spin/back-to-back",
        "algorithm": "tree",
        "parameters": {"radix": 4, "padding": 128, "flags": "push", "poll": "load"}
        | {"entry-fence": "sfence"},
        "transport": "shm",
        "ranks": 2,
        "teams": 1,
        "placement": "compact",
        "wait": "spin",
        "pattern": "back-to-back",
        "pattern_parameters": {},
        "status": "ok",
        "baseline": "mpi-barrier/mpi/ranks:2/compact/library/back-to-back",
    }
    assert {key: tree[key] for key in expected} == expected
    assert (result.ours["format"], result.ours["complete"]) == (1, True)
    assert len(set(tree["cpus"])) == 2 and set(tree["cpus"]) <= set(CPUS)
    assert [row["repetition_index"] for row in result.rows(tree)] == list(range(6))

    times, theirs = ([row["real_time"] for row in result.rows(each)] for each in (tree, baseline))
    assert tree["median_ns"] == pytest.approx(statistics.median(times))
    margin = tree["own_pauses_margin_ns"]
    assert tree["ci_ns"] == pytest.approx([min(times) - margin, max(times) + margin])
    ratios = [their / our for their, our in zip(theirs, times)]
    assert tree["speedup"] == pytest.approx(statistics.median(ratios))

    environment = result.ours["environment"]
    assert environment["seed"] == 5 and "tree:radix=4" in environment["command"]
    assert environment["mpi_variables"]["UCX_TLS"] == "self,sm"
    for key in "mpi_version compiler compiler_flags cpu topology kernel timer_cost_ns".split():
        assert environment[key], key
    assert set(environment) >= set("cpu_governor cpu_boost smt numa_balancing".split())
    assert set(environment["kernel_options"].split()) <= set(
        Path("/proc/cmdline").read_text().split()
    )
    assert [path.name for path in result.path.parent.iterdir()] == ["run.json"]


@needs_two_cpus
def test_cases_with_one_wiring_keep_their_rows_and_win_or_lose_together(bench):
    names = ["dissemination", "recursive-doubling", "all-to-all"]
    options = ["-a", ",".join(names), "-t", "shm", "--baseline", "dissemination/shm"]
    result = bench(2, *options, *QUICK)
    first = result.cases[0]["name"]
    assert [case["same_as"] for case in result.cases] == [None, first, first]
    assert [line.split()[0] for line in result.done.stdout.splitlines() if " .. " in line] == names
    text = " ".join(result.done.stdout.split())
    assert "very same barrier over shm: dissemination, recursive-doubling and all-to-all." in text
    assert "tie of dissemination/shm, recursive-doubling/shm and all-to-all/shm (the very" in text


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_the_table_is_ranked_and_ends_with_a_command_that_works(bench):
    result = bench(2, "-a", "counter,tuned,dissemination,pthread", *QUICK)
    table, _, command = result.done.stdout.partition("unmodified:\n")
    assert max(map(len, table.splitlines())) <= 100
    ranked = sorted(result.cases, key=lambda case: case["median_ns"])
    rows = [line.split() for line in table.splitlines() if " .. " in line]
    assert [row[:2] for row in rows] == [[each["algorithm"], each["transport"]] for each in ranked]
    assert re.search(r"Fastest at 2 ranks: .*x the core-to-core latency\.", " ".join(table.split()))
    tuned = result.case("tuned")
    assert f"ran {tuned['chosen']}, the best of {len(tuned['tried'])} " in " ".join(table.split())
    assert tuned["chosen"] in tuned["tried"] and not set(tuned["tried"]) & set(tuned["left_out"])

    # Without the library among the candidates, one of ours must be the one on offer.
    options = ["--plugin", FAULTY, "-a", "faulty", "--baseline", "faulty", "--wait", "nap"]
    offered = bench(2, *options, *QUICK).done.stdout
    command = offered.partition("unmodified:\n")[2]
    assert "barrier-run -a faulty/shm --wait nap --plugin " in command
    assert "bind-to " in command and "The times above" not in offered
    command = command.replace("./your-program", f"'{BUILD}/examples/barrier_loop' 2")
    done = succeeds(run("sh", "-c", command, env={"BARRIER_BENCH_VERBOSE": "1"}))
    assert "faulty/shm ran 24 barriers" in done.stderr


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_the_command_binds_the_ranks_as_they_were_timed_or_says_what_differs(bench):
    options = ["-a", "counter", "--baseline", "counter", "--cpus", f"{CPUS[1]},{CPUS[0]}"]
    result = bench(2, *options, *QUICK)
    remarks, _, command = result.done.stdout.partition("unmodified:\n")
    assert "The times above are with --wait spin" in remarks
    show = "sh -c 'echo ${PMI_RANK:-$PMIX_RANK} $(grep Cpus_allowed_list /proc/self/status)'"
    lines = succeeds(run("sh", "-c", command.replace("./your-program", show))).stdout.splitlines()
    bound = [int(re.split("[,-]", line.split()[-1])[0]) for line in sorted(lines)]
    assert bound == result.cases[0]["cpus"] or "may pick others" in " ".join(remarks.split())


def test_each_name_in_a_table_works_in_a_program_or_the_table_says_what_does(bench):
    variant = "mpi-barrier:variant=" + ("linear" if OPEN_MPI else "nb")
    text = " ".join(bench(2, "-a", f"{variant},pthread,tree", *QUICK).done.stdout.split())
    assert re.search(r"barrier-run can put any of these into your program, except pthread", text)
    assert ("barrier_algorithm=linear" if OPEN_MPI else "BARRIER_INTRA_ALGORITHM=nb") in text


def test_overlap_times_the_split_barriers_against_mpi_ibarrier_and_skips_the_others(bench):
    algorithms = "tuned,tree,mpi-barrier,pthread,faulty"
    result = bench(
        2, "--plugin", FAULTY, "-a", algorithms, "--pattern", "overlap:tests=0,2", *QUICK
    )
    timed = [case for case in result.cases if case["status"] == "ok"]
    assert [case["algorithm"] for case in timed] == ["tuned", "tree", "tree", "mpi-ibarrier"] * 2
    for case in timed:
        assert case["baseline"].startswith("mpi-ibarrier/") and case["overhead_ns"] is not None
        assert case["overlap_percent"] is None or 0 <= case["overlap_percent"] <= 100
    reasons = [case["reason"] for case in result.cases if case["status"] == "skipped"]
    assert len(reasons) == 6 and all("has no split form" in reason for reason in reasons)
    assert "make_split_barrier" in result.done.stdout.splitlines()[-1]


def test_the_seed_decides_the_order_which_changes_from_round_to_round(bench):
    def order(seed):
        rows = bench(1, "-t", "mpi", "--seed", seed, *QUICK).document["benchmarks"]
        return [[row["name"] for row in rows if row.get("repetition_index") == at] for at in (0, 1)]

    first = order(1)
    assert first[0] != first[1] and sorted(first[0]) == sorted(first[1])
    assert order(1) == first != order(2)


def test_axes_multiply_but_wait_does_not_multiply_baselines(bench):
    options = ["--wait", "spin,yield,sleep", "--placement", "spread,smt,launcher"]
    result = bench(2, "-a", "mcs,mcs,pthread", *options, "--baseline", "tree/shm", *QUICK)
    assert len(result.cases) == 3 * (2 * 2 * 3 + 1 + 1)
    assert all(case["status"] == "ok" for case in result.cases)
    repeat = result.case("mcs/mpi/ranks:2/smt/sleep/back-to-back#2")
    assert repeat["baseline"] == "tree/shm/ranks:2/smt/spin/back-to-back"


def test_csv_has_the_same_figures_and_keeps_labels_as_text(bench, tmp_path):
    label = '=1+1, "é"'
    result = bench(1, "-a", "tree", "--label", label, "-o", tmp_path / "run.csv", *QUICK)
    rows = list(csv.DictReader((tmp_path / "run.csv").open(encoding="utf-8")))
    assert result.ours["label"] == label and "one-rank" in result.warnings
    assert len(rows) == len(result.cases) == 3
    for row, case in zip(rows, result.cases):
        assert (row["name"], row["label"], row["handover_ns"]) == (case["name"], "'" + label, "")
        assert [float(row["ci_ns_low"]), float(row["ci_ns_high"])] == case["ci_ns"]
        assert "one-rank" in row["warnings"].split()


@needs_two_cpus
def test_each_pattern_has_its_own_figures(bench):
    patterns = "per-call,late,random:spread=2us,work:time=2us:bytes=4096"
    options = ["-a", "counter", "--baseline", "counter", "--rounds", "1"]
    per_call, late, random, work = bench(2, *options, "--pattern", patterns).cases
    tails = {"p50_ns", "p90_ns", "p99_ns", "p999_ns", "max_ns"}
    common = set(per_call) & set(work)
    assert set(per_call) - common == tails | {
        "rank_min_ns",
        "rank_mean_ns",
        "rank_max_ns",
        "slowest_rank",
        "straggler",
    }
    assert set(late) - common == set(random) - common == tails | {"exit_spread_ns"}
    assert set(work) - common == {"overhead_ns", "overhead_ci_ns"}
    # The values are checked against a fake clock in plan/patterns_test.cpp.
    assert per_call["median_ns"] == pytest.approx(per_call["rank_max_ns"])
    assert late["pattern_parameters"]["delay_ns"] >= 5000
    assert random["pattern_parameters"] == {"spread_ns": 2000}
    assert work["pattern_parameters"] == {"time_ns": 2000, "bytes": 4096}


@needs_two_cpus
def test_late_leaves_out_the_delay_but_not_a_slow_exit(bench):
    options = ["--plugin", FAULTY, "--baseline", "faulty", "--pattern", "late:delay=100ms"]
    result = bench(2, "-a", "faulty:fault=slow-exit:amount=10000000", *options, "--rounds", "3")
    slow, plain = ([row["real_time"] for row in result.rows(case)] for case in result.cases)
    # On any machine, a sample with the slow exit has 10 ms in it, and one with the delay 100 ms.
    assert 10e6 <= min(slow) < 100e6 and min(plain) < min(slow)


@needs_two_cpus
@pytest.mark.parametrize("slow", [0, 1])
def test_a_rank_that_loses_time_unseen_is_the_straggler_and_its_noise_is_reported(bench, slow):
    name = f"faulty:amount={slow}:fault=dawdles"
    options = ["--plugin", FAULTY, "-a", name, "--baseline", name, "--pattern", "per-call"]
    result = bench(2, *options, "--min-time", "10ms", "--rounds", "30")
    # It may abstain only where it says that another process has held both ranks up.
    straggler = result.cases[0]["straggler"]
    assert straggler == slow or (straggler is None and "preempted" in result.warnings)
    assert (f" rank {slow}\n" in result.done.stdout) == (straggler == slow)
    (noise,) = result.ours["noise"]
    assert noise["share"] == result.cases[0]["noise_share"] >= noise["noisiest_cpu_share"] > 0.3
    assert f"most on CPU {noise['noisiest_cpu']} " in result.done.stdout
    assert "slowest" not in result.done.stdout


@needs_two_cpus
def test_a_barriers_rare_pause_is_in_its_time_and_it_loses(bench):
    pauses = "faulty:amount=20000000:fault=pauses"
    options = ["--plugin", FAULTY, "-a", pauses, "--baseline", "faulty", "--rounds", "20"]
    result = bench(2, *options, "--min-time", "5ms")
    pausing, plain = result.cases
    # 20 ms in each 2,000th call are 10 us in each.
    assert pausing["median_ns"] > pausing["own_pauses_ns"] > 5000
    assert "are rare pauses of its own" in result.done.stdout
    assert "Fastest at 2 ranks: faulty/shm," in result.done.stdout


@needs_two_cpus
def test_the_default_delay_follows_a_slow_barrier(bench):
    slow = "faulty:amount=200000:fault=slow-exit"
    options = ["--plugin", FAULTY, "-a", slow, "--pattern", "late,random", "--baseline", slow]
    late, random = bench(2, *options, *QUICK).cases
    assert late["pattern_parameters"]["delay_ns"] > 3 * 200_000
    assert random["pattern_parameters"]["spread_ns"] > 3 * 200_000


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("nodes", [1, pytest.param(2, marks=mpich_only)])
def test_a_case_that_cannot_start_on_some_rank_is_skipped_with_the_cause(bench, rank, nodes):
    names = f"faulty:amount={rank}:fault=cannot-start,counter"
    options = ["--plugin", FAULTY, "-a", names, "--baseline", "counter", "--rounds", "2"]
    env = {"MPIR_CVAR_NUM_CLIQUES": "2"} if nodes == 2 else {}
    skipped, timed = bench(3, *options, "--min-time", "10us", env=env).cases
    assert (skipped["status"], skipped["reason"]) == ("skipped", "it cannot start: no luck today")
    assert timed["status"] == "ok" and timed["median_ns"] > 0


@pytest.mark.skipif(not OPEN_MPI, reason="uses a setting of Open MPI's")
def test_a_library_without_shared_windows_costs_only_the_cases_that_need_one(bench):
    result = bench(2, *QUICK, env={"OMPI_MCA_osc": "rdma"})
    fence = result.case("mpi-win-fence")
    assert fence["status"] == "skipped" and "it cannot start: MPI reports" in fence["reason"]
    assert result.case("mpi-barrier")["status"] == "ok"


def test_a_barrier_too_large_for_dev_shm_is_skipped(bench):
    large = "faulty:padding=4096:words=50000"
    options = ["--plugin", FAULTY, "-a", f"{large},counter", *QUICK]
    result = bench(2, *options, prefix=small_disk("/dev/shm", "200m"))
    assert "more than /dev/shm has free" in result.case(large)["reason"]
    assert result.case("counter")["status"] == "ok"


def test_several_teams_run_each_case_at_once(bench):
    options = ["-a", "tree,counter,tuned:effort=quick", "--pattern", "per-call", "--rounds", "1"]
    result = bench(5, *options, "--ranks", "2", "--teams", "1,2", "--min-time", "10us")
    assert [case["teams"] for case in result.cases] == [1] * 5 + [2] * 5
    for case in result.cases:
        assert case["status"] == "ok" and len(case["cpus"]) == 2 * case["teams"]
    two = result.case("counter/shm/ranks:2/teams:2/")
    assert two["baseline"] == "mpi-barrier/mpi/ranks:2/teams:2/compact/library/per-call"
    assert "2 teams of 2 ranks, compact" in result.done.stdout


@mpich_only
def test_teams_may_each_have_a_node_or_span_several(bench):
    options = ["-a", "dissemination/shm", "--baseline", "dissemination/shm", "--pattern", "late"]
    options += ["--teams", "2,3", "--rounds", "1", "--min-time", "10us"]
    nodes = {"MPIR_CVAR_NUM_CLIQUES": "2", "MPIR_CVAR_CLIQUES_BY_BLOCK": "1"}
    inside, across = bench(6, *options, env=nodes).cases
    assert inside["status"] == "ok"
    # Only the second of the three teams lacks a common clock.
    assert across["status"] == "skipped" and "2 nodes" in across["reason"]


def test_a_wrong_barrier_strands_no_team(bench):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=no-wait,none", "--teams", "2"]
    wrong, right = bench(4, "verify", *options, "--episodes", "4", status=1).cases
    assert (wrong["status"], right["status"]) == ("wrong", "ok")


def test_options_are_taken_as_people_type_them(bench):
    options = ["-a", "tree:radix=2,4/shm,counter:padding=32..64", "--ranks", "1-1,all"]
    options += ["--pattern", "work:bytes=1KiB:time=2\u03bcs", "--timeout", "2min", *QUICK]
    names = [case["name"] for case in bench(1, *options).cases]
    barriers = ["tree:radix=2", "tree:radix=4", "counter:padding=32", "counter:padding=64"]
    assert names[:-1] == [
        f"{each}/shm/ranks:1/compact/spin/work:bytes=1024:time=2us" for each in barriers
    ]


@mpich_only
@pytest.mark.parametrize(
    "ranks, env, apart_from",
    [
        (4, {"MPIR_CVAR_NUM_CLIQUES": "2"}, 2),
        (2, {"MPIR_CVAR_NOLOCAL": "1", "BARRIER_BENCH_NODES": "mpi"}, 2),
        (2, {"MPIR_CVAR_NOLOCAL": "1"}, 3),
    ],
)
def test_on_several_nodes_all_is_timed_that_needs_no_common_clock(bench, ranks, env, apart_from):
    options = [
        "-a",
        "hierarchical,tuned",
        "--pattern",
        "back-to-back,late",
        "--ranks",
        f"2..{ranks}",
    ]
    result = bench(ranks, *options, "--rounds", "2", "--min-time", "100us", env=env)
    for case in result.cases:
        apart = case["ranks"] >= apart_from
        if apart and case["pattern"] == "late":
            assert case["status"] == "skipped" and "2 nodes" in case["reason"]
        else:
            assert case["status"] == "ok" and case["median_ns"] > 0
        assert (case["handover_ns"] is None) == (apart or case["oversubscribed"])
    assert "--with-ch4-shmmods=posix" in result.warnings["no-shared-memory"]["message"]
    assert result.ours["environment"]["nodes"] == 2


@needs_two_cpus
def test_cpu_share_shows_what_napping_saves(bench):
    options = ["-a", "counter", "--baseline", "counter", "--wait", "adaptive,nap", "--rounds", "3"]
    result = bench(2, *options, "--pattern", "late:delay=100ms")
    adaptive, nap = (case["cpu_share"] for case in result.cases)
    # The late rank is busy either way.
    assert nap < 0.75 and nap < adaptive <= 1
    assert f" {100 * nap:.0f}% " in result.done.stdout


@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_a_profiler_in_front_of_mpi_barrier_is_named(bench):
    options = ["-a", "mpi-barrier", *QUICK]
    assert "intercepted" not in bench(1, *options).warnings
    profiled = bench(1, *options, env={"LD_PRELOAD": str(BUILD / "tests/profiler.so")})
    assert "profiler.so" in profiled.warnings["intercepted"]["message"]


def test_help_list_and_version_are_printed_once():
    for option, mark in (
        ("--help", "Examples:"),
        ("--list", "Baselines"),
        ("--version", "launcher"),
    ):
        assert succeeds(mpiexec(2, BENCH, option)).stdout.count(f"\n{mark}") == 1

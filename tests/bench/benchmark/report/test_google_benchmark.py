"""What a user of Google Benchmark touches: its flags, its rows, and the tools that read them."""

import csv
import json
import statistics
import sys
from pathlib import Path

import pytest
from conftest import (
    BENCH,
    CPUS,
    FAULTY,
    LAUNCHER,
    QUICK,
    mpiexec,
    needs_two_cpus,
    refusal,
    run,
    said,
    succeeds,
)

from barrier_tools.files.inputs import read_inputs

COMPARE_PY = Path("/usr/share/benchmark/compare.py")
WRONG = "faulty:fault=no-wait"


def rows_of(result, prefix):
    return [row for row in result.document["benchmarks"] if row["name"].startswith(prefix)]


def test_aggregates_follow_the_samples_and_our_tools_read_only_those(bench):
    result = bench(2, "-a", "counter", *QUICK)
    case = result.case("counter")
    times = [row["real_time"] for row in result.rows(case)]
    aggregates = {row["aggregate_name"]: row for row in rows_of(result, "counter")[6:]}
    expected = {"mean": statistics.mean(times), "median": case["median_ns"]}
    expected |= {
        "stddev": statistics.stdev(times),
        "cv": statistics.stdev(times) / expected["mean"],
    }
    assert {name: row["real_time"] for name, row in aggregates.items()} == pytest.approx(expected)
    assert all(row["name"] == f"{case['name']}_{name}" for name, row in aggregates.items())
    assert list(read_inputs([result.path]).launches[0].cases[0].rounds_ns) == times
    assert "library_build_type touches no time" in result.document["context"]["timed_by"]


def test_cpu_time_is_less_for_a_barrier_whose_rank_sleeps(bench):
    sleeper = "faulty:fault=sleeps"
    result = bench(2, "--plugin", FAULTY, "-a", sleeper, *QUICK)
    assert all(row["cpu_time"] <= row["real_time"] for row in result.rows(result.case(sleeper)))
    # The other rank spins through the node's noise too, which real_time leaves out.
    (median,) = [row for row in rows_of(result, sleeper) if row["name"].endswith("_median")]
    assert 0 < median["cpu_time"] < 0.75 * result.case(sleeper)["with_noise_ns"]


def test_a_case_without_a_time_has_rows_that_say_so_and_are_not_fast(bench):
    options = ["--plugin", FAULTY, "-a", f"{WRONG},pthread", "--pattern", "back-to-back,overlap"]
    result = bench(2, *options, *QUICK, status=1)
    wrong = rows_of(result, result.cases[0]["name"])
    assert [row.get("aggregate_name") for row in wrong] == [None, "mean", "median"]
    assert all(row["error_occurred"] and row["error_message"].startswith("wrong") for row in wrong)
    skipped = [row for row in rows_of(result, "pthread") if "overlap" in row["name"]]
    assert all(row["skipped"] and "split" in row["skip_message"] for row in skipped) and skipped
    assert {row[key] for row in wrong + skipped for key in ("real_time", "cpu_time")} == {1e12}


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="needs libbenchmark-tools")
@pytest.mark.parametrize("flags, end", [([], ""), (["-a"], "_median")])
def test_compare_py_shows_each_case_and_one_that_became_wrong(bench, tmp_path, flags, end):
    old = bench(2, "--plugin", FAULTY, "-a", "counter,faulty", *QUICK).path.rename(tmp_path / "old")
    new = bench(2, "--plugin", FAULTY, "-a", f"counter,{WRONG}", *QUICK, status=1).path
    new.write_text(new.read_text().replace(WRONG, "faulty"))
    shown = succeeds(run(sys.executable, COMPARE_PY, *flags, "benchmarks", old, new)).stdout
    for name in ("counter", "mpi-barrier", "faulty"):
        line = next(at for at in shown.splitlines() if f"{name}/" in at and f"to-back{end} " in at)
        assert ("1000000000000" in line) == (name == "faulty") and "-1.0000" not in line


def test_the_filter_sees_whole_names_and_keeps_their_baselines():
    def listed(*flags, **how):
        words = ["--benchmark_list_tests", "-a", "tree,counter,counter", "--ranks", "1,2", *flags]
        return [
            at.split("/c")[0] for at in succeeds(mpiexec(2, BENCH, *words, **how)).stdout.split()
        ]

    assert (
        len(listed())
        == len(listed("--benchmark_filter=all"))
        == len(listed("--benchmark_filter="))
        == 10
    )
    at_two = ["tree/shm/ranks:2", "mpi-barrier/mpi/ranks:2"]
    assert listed("--benchmark_filter=^tree/shm/ranks:2") == at_two
    assert listed("--benchmark_filter=-ranks:1|counter|/mpi/") == at_two
    assert listed(env={"BENCHMARK_FILTER": "tree.shm.*:2/"}) == at_two
    assert len(listed("--benchmark_filter=#2$", env={"BENCHMARK_FILTER": "tree"})) == 4


@pytest.mark.parametrize("pattern", ["back-to-back", "late", "per-call", "overlap"])
def test_standard_output_holds_only_json_with_a_row_for_each_case(pattern):
    flags = ["filter=^tree/shm", "repetitions=1", "min_time=1x", "format=json", "context=a=b,c=é"]
    noisy = {"UCX_LOG_LEVEL": "info", "UCX_UNUSED": "1"}
    words = [*(f"--benchmark_{flag}" for flag in flags), "--pattern", pattern]
    document = json.loads(succeeds(mpiexec(2, BENCH, *words, env=noisy)).stdout)
    rows = sorted((row["name"][:4], row["iterations"]) for row in document["benchmarks"])
    assert rows == [("mpi-", 1), ("tree", 1)]
    assert (document["context"]["a"], document["context"]["c"]) == ("b", "é")
    assert document["barrier_bench"]["identity"]["files"]


@needs_two_cpus
def test_one_repetition_of_many_rounds_is_one_row_with_their_median(bench):
    words = ["--plugin", FAULTY, "-a", f"counter,{WRONG}", *QUICK, "--benchmark_repetitions=1"]
    result = bench(2, *words, status=1)
    rows = {row["name"]: row for row in result.document["benchmarks"]}
    assert len(rows) == len(result.document["benchmarks"]) == len(result.cases)
    assert {(row["run_type"], row["repetitions"]) for row in rows.values()} == {("iteration", 1)}
    counter = result.case("counter")
    assert counter["ci_ns"][0] < counter["ci_ns"][1]
    assert rows[counter["name"]]["real_time"] == pytest.approx(counter["median_ns"])
    assert rows[result.case(WRONG)["name"]]["error_occurred"]


def test_files_and_standard_output_take_their_formats_from_the_flags(tmp_path):
    def written(*flags):
        words = ["-a", "counter", "--benchmark_repetitions=3", "--benchmark_min_time=1e-4"]
        done = succeeds(mpiexec(2, BENCH, *words, "--benchmark_out=out.csv", *flags, cwd=tmp_path))
        assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
        return (tmp_path / "out.csv").read_text(), done.stdout

    file, printed = written("--benchmark_format=csv", "--benchmark_report_aggregates_only")
    document = json.loads(file)
    assert [row["run_type"] for row in document["benchmarks"]] == ["aggregate"] * 8
    assert document["barrier_bench"]["environment"]["min_time_ns"] == 100_000
    counter, _ = csv.DictReader(printed.splitlines())
    assert counter["real_time"] == counter["median_ns"] and counter["time_unit"] == "ns"
    assert len(json.loads(written("--benchmark_report_aggregates_only=no")[0])["benchmarks"]) == 14
    assert written("--benchmark_out_format=csv")[0].startswith("name,")
    file, printed = written("--benchmark_out_format=console")
    assert file == printed and "Nothing was saved" not in printed


@pytest.mark.parametrize(
    "words, answer",
    [
        ("--benchmark_color=true", "no colours"),
        ("--benchmark_time_unit=us", "in ns"),
        ("--benchmark_repetition=3", "nearest is --benchmark_repetitions"),
        ("--benchmark_filter tree", "--benchmark_filter=REGEX"),
        ("--benchmark_filter=(", "no regular expression"),
        ("--benchmark_min_time=5ms", "such as 0.1s"),
        ("--benchmark_min_time=nan", "such as 0.1s"),
        ("--benchmark_repetitions=0", "1..10000"),
        ("--benchmark_format=xml", "console, json, csv"),
        ("--benchmark_context=a", "key=value"),
        ("--benchmark_context=date=today", "'date' already"),
        ("verify --benchmark_filter=x", "verify takes no"),
        ("--round 3", "nearest is --rounds"),
        ("--algo=tree", "nearest is --algorithm"),
        ("--mintime 1ms", "nearest is --min-time"),
        ("verfy", "nearest is verify"),
        ("verify --episode 5", "nearest is --episodes"),
        ("-i 1000", "osu_barrier's: use --rounds"),
        ("-f", "--pattern per-call"),
        ("-npmin 2", "IMB's: use --ranks"),
        ("-time 1", "--min-time"),
        ("-off_cache -1", "work:bytes"),
        ("Barrier", "-a mpi-barrier"),
    ],
)
def test_a_word_that_is_not_ours_gets_one_short_line(words, answer):
    message = refusal(run(BENCH, *words.split()))
    assert answer in message and len(message) < 160


@needs_two_cpus
def test_a_run_that_saved_nothing_ends_with_the_line_that_saves_and_plots(tmp_path):
    (tmp_path / "run.json").write_text("earlier")
    done = succeeds(mpiexec(2, BENCH, "-a", "counter", "--label", "it's", *QUICK, cwd=tmp_path))
    succeeds(run("sh", "-ec", done.stdout.splitlines()[-1], cwd=tmp_path))
    assert (tmp_path / "plots/index.html").exists()
    assert (tmp_path / "run.json").read_text() == "earlier"


def test_ranks_that_share_a_cpu_get_no_speed_up():
    one_cpu = ["taskset", "-c", CPUS[0], LAUNCHER, "--bind-to", "none", "-n", 2]
    done = succeeds(
        run(*one_cpu, BENCH, "-a", "counter", "--rounds", "1", "--benchmark_format=json")
    )
    counter, library = json.loads(done.stdout)["barrier_bench"]["cases"]
    assert counter["oversubscribed"] and counter["speedup"] is None
    text = said(succeeds(run(*one_cpu, BENCH, "-a", "counter", "--rounds", "1")))
    assert "no speed-up is given" in text
    assert "because it spins" in text or library["median_ns"] < 1e6

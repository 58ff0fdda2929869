"""Only launches that ran the same are pooled or resumed, and the gate needs all of them."""

import csv
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from conftest import BENCH, LAUNCHER, ROOT, mpiexec, refusal, run, said, succeeds
from made_up import sets_in
from studies import (
    BRIEF,
    COMPARE,
    CRASH,
    GOOD,
    PLOT,
    SLOW,
    gate,
    script,
    stored_text,
    sweep,
    with_plugin,
)

from barrier_tools.sweep.variables import timing_variables, withhold_from_words

COUNTER = ("-a", "counter")


def own_mpi_library(folder):
    """A copy of the one that the benchmark loads."""
    found = re.search(r"(libmpi(?:ch)?\.so\S+) => (\S+)", succeeds(run("ldd", BENCH)).stdout)
    folder.mkdir()
    return Path(shutil.copy(found[2], folder / found[1]))


def rebuild(library):
    """Gives it another build id, or another content if it has none."""
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", library).stdout)
    content = library.read_bytes()
    old = bytes.fromhex(found[1]) if found else b""
    library.write_bytes(content.replace(old, old[::-1], 1) if old else content + b"\0")


@pytest.mark.slow
def test_old_stays_old_however_the_sweep_is_started_again(tmp_path):
    old, new = with_plugin("old", GOOD), with_plugin("new", SLOW)
    succeeds(sweep(tmp_path, *old, *new, launches=4))
    succeeds(sweep(tmp_path, *new, launches=4))
    assert "Old: old," in succeeds(sweep(tmp_path, *new, *old, launches=4)).stdout
    done = gate(tmp_path)
    assert done.returncode == 1 and re.search(r"FAILED: changing\S+ is shown to be", said(done))
    assert "the plug-in 'slow.so': unset -> " in said(done)


@pytest.mark.parametrize("death", [signal.SIGSEGV, signal.SIGKILL])
@pytest.mark.slow
def test_a_crash_is_a_finding_in_the_summary_the_page_and_the_gate_even_after_retries(
    tmp_path, death
):
    sets = [*with_plugin("old", GOOD), *with_plugin("new", CRASH)]
    for _ in range(2):
        done = sweep(tmp_path, *sets, launches=4, DIES_OF=int(death))
        assert done.returncode == 1 and "FOUND: on the new side" in done.stdout
        assert gate(tmp_path).returncode == 1
    succeeds(run(PLOT, "study", "-a", "changing", cwd=tmp_path))
    page = (tmp_path / "plots/index.html").read_text()
    assert "Found in new" in page and "the plug-in &#39;good.so&#39;" in page


@pytest.mark.slow
def test_a_third_set_that_always_crashes_fails_the_gate_until_it_is_mended(tmp_path):
    def study(third):
        script(tmp_path / "third", f'[ "$1" = --version ] || {third}\nexec "{BENCH}" "$@"')
        sets = ["--set", "a=", "--set", "b=", "--set", "c=./third"]
        return sweep(tmp_path, *sets, options=COUNTER)

    assert study("kill -SEGV $$").returncode == 1
    for strict in ([], ["--strict"]):
        done = gate(tmp_path, *strict)
        assert done.returncode == 1 and "FAILED: 2 of c's 2 launches failed" in done.stdout
    succeeds(run(PLOT, "study", "--table", "launches", "--export", "all.csv", cwd=tmp_path))
    assert "Found in c: 2 launches crashed" in (tmp_path / "plots/index.html").read_text()
    rows = list(csv.DictReader((tmp_path / "all.csv").open()))
    assert [row["status"] for row in rows] == ["ok"] * 8 + ["failed"] * 2
    assert all(row[key] for row in rows[:8] for key in ("date", "host", "mpi_library", "median_ns"))
    succeeds(study("true"))
    succeeds(run(COMPARE, "study", "--fail-above", "1e9", cwd=tmp_path))


def test_the_baseline_alone_is_no_judged_case_unless_it_is_all_that_was_asked_for(tmp_path):
    sets = ["--set", "old=", "--set", "new=--wait sleep"]
    succeeds(sweep(tmp_path, *sets, options=("-a", "dissemination", "-t", "shm")))
    done = run(COMPARE, "study", "--fail-above", "1e9", cwd=tmp_path)
    assert done.returncode == 2 and "could judge no case of new" in said(done)
    shutil.rmtree(tmp_path / "study")
    succeeds(sweep(tmp_path, *sets, options=("-a", "mpi-barrier")))
    succeeds(run(COMPARE, "study", "--fail-above", "1e9", cwd=tmp_path))


@pytest.mark.parametrize("what", ["libmpi", "wrapper", "mine.so", "rules.txt"])
@pytest.mark.slow
def test_a_finished_sweep_refuses_to_go_on_over_something_that_has_changed(tmp_path, what):
    library = own_mpi_library(tmp_path / "lib")
    script(tmp_path / "wrapper", f'exec "{BENCH}" "$@"')
    shutil.copy(GOOD, tmp_path / "mine.so")
    (tmp_path / "rules.txt").write_text("one")
    words = ["--set", f"a=LD_LIBRARY_PATH={library.parent} UCX_RULES=rules.txt ./wrapper"]
    words[1] += " --plugin mine.so"
    succeeds(sweep(tmp_path, *words, launches=1))
    assert "1 of 1 are there" in succeeds(sweep(tmp_path, *words, launches=1)).stderr
    {
        "libmpi": lambda: rebuild(library),
        "wrapper": lambda: script(tmp_path / "wrapper", f'exec nice "{BENCH}" "$@"'),
        "mine.so": lambda: shutil.copy(SLOW, tmp_path / "mine.so"),
        "rules.txt": lambda: (tmp_path / "rules.txt").write_text("two"),
    }[what]()
    name = "UCX_RULES" if what == "rules.txt" else what
    for launches in (1, 2):
        assert name in refusal(sweep(tmp_path, *words, launches=launches))
    assert len(list(tmp_path.glob("study/a/launch-*"))) == 1


def test_a_change_in_the_middle_of_a_sweep_stops_it_and_is_not_pooled(tmp_path):
    shutil.copy(GOOD, tmp_path / "mine.so")
    launcher = script(tmp_path / "launch", f'{LAUNCHER} "$@" && cp "{SLOW}" mine.so')
    done = sweep(tmp_path, "--launcher", launcher, options=("--plugin", "mine.so", *COUNTER))
    assert "the plug-in 'mine.so': " in refusal(done)
    names = sorted(path.name for path in tmp_path.glob("study/launch-*") if path.suffix != ".log")
    assert names == ["launch-001.json", "launch-002.try-1.other"]


def test_result_files_of_two_builds_are_two_sets_but_rank_counts_and_barriers_add_up(tmp_path):
    for index, (ranks, plugin) in enumerate([(1, GOOD), (2, GOOD), (2, SLOW)]):
        shutil.copy(plugin, tmp_path / "mine.so")
        words = ["--plugin", "mine.so", "-a", "changing" if index else "tree", *BRIEF]
        succeeds(mpiexec(ranks, BENCH, *words, "-o", f"{index}.json", cwd=tmp_path))
    assert [len(each.launches) for each in sets_in(tmp_path)] == [2, 1]
    assert len({each.label for each in sets_in(tmp_path)}) == 2
    assert "the plug-in 'mine.so': " in refusal(run(COMPARE, tmp_path, tmp_path / "1.json"))


def test_sets_that_differ_in_their_library_path_show_the_libraries_that_differ(tmp_path):
    same, other = (own_mpi_library(tmp_path / name) for name in ("same", "other"))
    rebuild(other)
    sets = [f"--set={at.parent.name}=LD_LIBRARY_PATH={at.parent}" for at in (same, other)]
    text = said(succeeds(sweep(tmp_path, "--set=first=", *sets, options=COUNTER, launches=1)))
    assert "first and same do not differ." in text
    assert re.search(
        rf"first and other differ in: libmpi\S+: \w+ \S+ -> \w+ \({other}\) 1 rank", text
    )


def test_a_resume_minds_what_affects_timing_and_not_what_belongs_to_a_job(tmp_path):
    def in_job(number, launches, **more):
        folder = tmp_path / f"job-{number}"
        folder.mkdir()
        names = [
            "OMPI_MCA_orte_tmpdir_base",
            "PRTE_MCA_prte_tmpdir_base",
            "TMPDIR",
            "UCX_POSIX_DIR",
        ]
        more |= dict.fromkeys(names, folder) | {"SLURM_JOB_ID": number, "FI_PSM3_UUID": number}
        return sweep(tmp_path, options=COUNTER, launches=launches, **more)

    succeeds(in_job(1, 1))
    assert "1 of 2 are there" in succeeds(in_job(2, 2)).stderr
    assert "OMP_WAIT_POLICY: unset -> passive" in refusal(in_job(3, 3, OMP_WAIT_POLICY="passive"))


def test_no_secret_is_stored(tmp_path):
    secrets = dict.fromkeys(
        ["UCX_AUTH_TOKEN", "OMPI_MCA_job_key", "AWS_SECRET", "OTHER"], "hunter2"
    )
    secrets["FI_PROXY"] = "https://me:hunter2@localhost"
    words = ["--set", "a=API_TOKEN=hunter2 MAX_TOKENS=12345"]
    words += ["--launcher", f"env MY_PASSWORD=hunter2 {LAUNCHER}"]
    succeeds(sweep(tmp_path, *words, options=COUNTER, launches=1, **secrets))
    (tmp_path / "study").rename(tmp_path / "of-benchmark")
    program = ["--program", "true", "--password=hunter2", "--api-key", "hunter2"]
    succeeds(sweep(tmp_path, *words, *program, launches=1, **secrets))
    assert b"hunter2" not in stored_text(tmp_path) and b"12345" in stored_text(tmp_path / "study")


def test_what_only_sounds_like_a_secret_or_a_job_is_recorded():
    words = ["--keys", "100000", "--key-size=8", "--key-file", __file__, "--no-auth", "-v"]
    assert withhold_from_words(words) == words
    variables = {"UCX_TLS": "sm", "HYDRA_BINDING": "core", "OMPI_MCA_btl_tcp_if_include": "lo"}
    assert timing_variables(variables | {"HOME": "x"}) == variables


def test_every_csv_names_the_date_the_host_and_the_library(tmp_path):
    succeeds(mpiexec(1, BENCH, *COUNTER, *BRIEF, "-o", "run.json", "-o", "a.csv", cwd=tmp_path))
    succeeds(run(PLOT, "run.json", "--export", "b.csv", cwd=tmp_path))
    succeeds(run(COMPARE, "run.json", "run.json", "--export", "c.csv", cwd=tmp_path))
    ours = json.loads((tmp_path / "run.json").read_text())["barrier_bench"]["environment"]
    for name in "abc":
        row = next(csv.DictReader((tmp_path / f"{name}.csv").open()))
        assert re.match(r"\d{4}-\d\d-\d\dT", row["date"]) and row["host"] == os.uname().nodename
        assert row["mpi_library"] == f"{ours['mpi_library']} {ours['mpi_version']}"


@pytest.mark.parametrize("own_launcher", [False, True])
def test_a_sweep_over_two_libraries_compares_them(tmp_path, own_launcher):
    """BARRIER_BENCH_FOREIGN_BUILD names a build on the other of MPICH and Open MPI."""
    if not (foreign := os.environ.get("BARRIER_BENCH_FOREIGN_BUILD")):
        pytest.skip("needs a build on another MPI library")
    words = ["--set", "theirs=" + str(ROOT / foreign / "barrier-bench"), "--set", "ours="]
    words += ["--set-launcher", f"ours={LAUNCHER}"] if own_launcher else []
    done = succeeds(sweep(tmp_path, *words, ranks=2, options=("-a", "tree")))
    assert "0 of 3 cases could not be judged" in done.stdout and "newly loaded" in done.stdout

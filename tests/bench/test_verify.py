"""Checking barriers on real processes, and plug-ins."""

import json
import shlex

import pytest
from conftest import (
    BENCH,
    BUILD,
    FAULTY,
    OPEN_MPI,
    OPTIONS,
    QUICK,
    ROOT,
    SANITIZED,
    mpich_only,
    mpiexec,
    run,
    succeeds,
)


def test_our_barriers_pass_with_every_kind_of_flag_and_wait(bench):
    algorithms = (
        "dissemination:radix=3,all-to-all:flags=pull:padding=4,tournament:flags=pull:poll=rmw,"
        "recursive-doubling,hierarchical:padding=8,combining-tree:radix=2,"
        "sense-reversal,counter,tuned"
    )
    result = bench(7, "verify", "-a", algorithms, "--wait", "yield,sleep", "--episodes", "100")
    assert len(result.cases) == 22
    assert {(case["status"], case["checked_episodes"]) for case in result.cases} == {("ok", 107)}
    assert "22 correct, 0 wrong or hung" in result.done.stdout


@pytest.mark.parametrize("ranks", [2, 3])
def test_barriers_that_release_early_get_no_time_and_the_others_still_run(bench, ranks):
    wrong = ["faulty:fault=no-wait", "faulty:fault=strands", "no-release", "stray"]
    algorithms = ",".join([*wrong, "faulty", "dissemination"])
    result = bench(ranks, "--plugin", FAULTY, "-a", algorithms, *QUICK, status=1)
    for case in result.cases:
        if case["name"].split("/")[0] in wrong:
            assert (case["status"], case["median_ns"], result.rows(case)) == ("wrong", None, [])
            assert case["reason"].count("rank ") == 2 and " before " in case["reason"]
            assert f"{case['name']} is wrong" in result.done.stderr
        else:
            assert case["status"] == "ok" and len(result.rows(case)) == 6
    assert result.ours["complete"]


def test_a_fault_in_one_episode_of_fifty_is_found(bench):
    options = ["--plugin", FAULTY, "-a", "faulty:fault=rare", "--episodes", "20000"]
    assert bench(2, "verify", *options, status=1).cases[0]["status"] == "wrong"


@mpich_only
def test_verify_finds_faults_without_shared_memory(bench):
    options = ["--plugin", FAULTY, "-a", "stray,tree", "--episodes", "50"]
    result = bench(3, "verify", *options, env={"MPIR_CVAR_NOLOCAL": "1"}, status=1)
    assert [case["status"] for case in result.cases] == ["wrong", "skipped", "ok"]


def compile_example(source, output, *flags):
    folders = [BUILD / "meson-uninstalled", *OPTIONS["pkg_config_path"]]
    search = {"PKG_CONFIG_PATH": ":".join(map(str, folders))}
    found = succeeds(run("pkg-config", "--cflags", "--libs", "barrier-bench", env=search))
    sources = [source, f"-I{ROOT}/include", f"-Wl,-rpath,{BUILD}/algorithms"]
    targets = json.loads((BUILD / "meson-info/intro-targets.json").read_text())
    compiler = targets[0]["target_sources"][0]["compiler"]
    succeeds(
        run(
            *compiler,
            "-std=c++20",
            *flags,
            *sources,
            *shlex.split(found.stdout),
            "-o",
            output,
        )
    )


def test_the_example_plugin_is_listed_proved_verified_and_timed(bench, tmp_path):
    compile_example(ROOT / "examples/ring_plugin.cpp", tmp_path / "ring.so", "-shared", "-fPIC")
    assert "laps=2 (1..4)" in run(BENCH, "--plugin", "ring.so", "--list", cwd=tmp_path).stdout

    plugin = ["--plugin", tmp_path / "ring.so"]
    short = run(BENCH, "explain", *plugin, "-a", "ring:laps=1", "--ranks", "3")
    assert short.returncode == 1 and "rank 1 can leave before rank 2" in short.stdout
    verified = bench(5, "verify", *plugin, *plugin, "-a", "ring", "--episodes", "50")
    assert [case["status"] for case in verified.cases] == ["ok", "ok"]
    assert bench(2, *plugin, "-a", "ring", *QUICK).case("ring/shm")["speedup"] > 0


def test_the_barrier_in_the_manual_is_correct(bench, tmp_path):
    source = tmp_path / "tickets.cpp"
    source.write_text((ROOT / "docs/plugins.md").read_text().split("```cpp")[1].split("```")[0])
    compile_example(source, tmp_path / "tickets.so", "-shared", "-fPIC")
    options = ["--plugin", tmp_path / "tickets.so", "-a", "tickets", "--wait", "yield,sleep"]
    verified = bench(3, "verify", *options, "--episodes", "500")
    assert [case["status"] for case in verified.cases] == ["ok", "ok"]


@pytest.mark.skipif(SANITIZED, reason="the application is built without sanitizers")
def test_an_application_makes_a_barrier_by_name(tmp_path):
    application = tmp_path / "application"
    compile_example(ROOT / "examples/application.cpp", application)
    for name in ("tuned", "tree:radix=3/mpi", "mpi-ibarrier"):
        assert succeeds(mpiexec(3, application, name)).stdout.count("passed 100 barriers") == 3
    for name, cause in (("nope", "choose from"), ("pthread", "cannot keep MPI progressing")):
        assert cause in mpiexec(2, application, name).stdout
    if not OPEN_MPI:
        two_nodes = {"MPIR_CVAR_NUM_CLIQUES": "2"}
        assert "several nodes" in mpiexec(3, application, "counter", env=two_nodes).stdout
        succeeds(mpiexec(3, application, "hierarchical", env=two_nodes))

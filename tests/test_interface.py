"""What is built outside the checkout: plug-ins and applications."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import (
    BENCH,
    BUILD,
    CPUS,
    OPEN_MPI,
    QUICK,
    ROOT,
    SANITIZED,
    build,
    build_fortran,
    mpiexec,
    refusal,
    run,
    succeeds,
)

PLUGIN = ["-shared", "-fPIC"]
CHECK = ["verify", "--episodes", "300", "--wait", "yield,sleep"]


def renamed(source, folder):
    """A student's copy: away from the other files, and under a name of its own."""
    text, count = re.subn(r'(registration\(\{\s*\.name = ")', r"\1my-", source.read_text())
    assert count == 1
    (folder / source.name).write_text(text)
    return folder / source.name


@pytest.mark.slow
def test_every_schedule_and_counter_is_a_plugin_with_the_public_headers_alone(bench, tmp_path):
    sources = [*ROOT.glob("algorithms/schedules/*.cpp"), *ROOT.glob("algorithms/counters/*.cpp")]
    with ThreadPoolExecutor(2) as pool:
        plugins = list(
            pool.map(
                lambda path: build(renamed(path, tmp_path), tmp_path, *PLUGIN, "-Wl,-z,defs"),
                sources,
            )
        )
    names = ["my-" + path.stem.replace("_", "-") for path in sources]
    options = [f"--plugin={plugin}" for plugin in plugins]
    result = bench(3, *CHECK, *options, "-a", ",".join(names), "-t", "shm")
    assert len(names) >= 13 and [case["status"] for case in result.cases] == ["ok"] * 2 * len(names)


def test_the_example_plugin_is_listed_proved_verified_and_timed(bench, tmp_path):
    ring = build(ROOT / "examples/ring_plugin.cpp", tmp_path, *PLUGIN)
    assert "laps=2 (1..4)" in run(BENCH, "--plugin", ring.name, "--list", cwd=tmp_path).stdout

    plugin = ["--plugin", ring]
    short = run(BENCH, "explain", *plugin, "-a", "ring:laps=1", "--ranks", "3")
    assert short.returncode == 1 and "rank 1 can leave before rank 2" in short.stdout
    verified = bench(5, "verify", *plugin, *plugin, "-a", "ring", "--episodes", "50")
    assert [case["status"] for case in verified.cases] == ["ok", "ok"]
    assert bench(2, *plugin, "-a", "ring", *QUICK).case("ring/shm")["speedup"] > 0


def test_the_barrier_in_the_manual_is_correct(bench, tmp_path):
    source = tmp_path / "tickets.cpp"
    source.write_text((ROOT / "docs/algorithms.md").read_text().split("```cpp")[1].split("```")[0])
    verified = bench(3, *CHECK, "--plugin", build(source, tmp_path, *PLUGIN), "-a", "tickets")
    assert [case["status"] for case in verified.cases] == ["ok", "ok"]


@pytest.mark.skipif(SANITIZED, reason="the application is built without sanitizers")
def test_an_application_makes_a_barrier_by_name(tmp_path):
    application = build(ROOT / "examples/application.cpp", tmp_path)
    for name in ("tuned", "tree:radix=3/mpi", "tree/rma", "mpi-ibarrier"):
        assert succeeds(mpiexec(3, application, name)).stdout.count("passed 100 barriers") == 3
    for name, cause in (
        ("nope", "choose from"),
        ("pthread", "cannot keep MPI progressing"),
        ("mpi-win-fence", "need not be a barrier"),
        ("std-barrier", "is for threads"),
    ):
        assert cause in mpiexec(2, application, name).stdout
    assert (
        "'tree' and 'mcs'"
        in mpiexec(1, application, "tree", ":", "-n", "1", application, "mcs").stdout
    )
    if not OPEN_MPI:
        two_nodes = {"MPIR_CVAR_NUM_CLIQUES": "2"}
        for name in ("tuned", "hierarchical", "tree/mpi"):
            succeeds(mpiexec(3, application, name, env=two_nodes))


@pytest.mark.skipif(SANITIZED, reason="the application is built without sanitizers")
@pytest.mark.parametrize("language", ["c", "f90"])
def test_c_and_fortran_make_a_barrier_by_name(tmp_path, language):
    source = ROOT / f"examples/application.{language}"
    library = [f"-L{BUILD}/bench", "-lbarrier_bench", f"-Wl,-rpath,{BUILD}/bench"]
    application = (
        build(source, tmp_path) if language == "c" else build_fortran(source, tmp_path, *library)
    )
    for name in ([], ["tree:radix=3"]):
        assert succeeds(mpiexec(2, application, *name)).stdout.count("passed 100 barriers") == 2
    assert "unknown algorithm 'nope'" in mpiexec(2, application, "nope").stdout


def test_a_plugin_with_a_prediction_gets_that_of_its_own_accesses(bench, tmp_path):
    (tmp_path / "map.csv").write_text("".join("100," * row + ",\n" for row in range(max(CPUS) + 2)))
    source = renamed(ROOT / "algorithms/counters/counter.cpp", tmp_path)
    original = source.read_text()

    def launch(old, new):
        assert old in original
        source.write_text(original.replace(old, new))
        plugin = ["--plugin", build(source, tmp_path, *PLUGIN), "-a", "my-counter"]
        return [*plugin, "--latencies", tmp_path / "map.csv"]

    def explained(options):
        done = run(BENCH, "explain", *options, "--ranks", "2", "--topology", "2", "--json")
        return done.returncode, json.loads(done.stdout)[0]["predicted_ns"]["shm"]

    awaits = "WordAccess::await(0, 0, self.size)"
    assert explained(launch(awaits, awaits)) == (0, 200)
    assert explained(launch(".accesses = add_and_await,", "")) == (0, None)
    never = launch(awaits, "WordAccess::await(0, 0, self.size + 1)")
    assert explained(never) == (1, None)
    if len(CPUS) > 1:
        assert "waits for ever for word 0" in bench(2, *never, *QUICK, status=1).cases[0]["reason"]


def test_a_plugin_of_an_earlier_library_is_refused_though_that_is_still_there(tmp_path):
    (tmp_path / "earlier.cpp").write_text("int starts = (__builtin_trap(), 0);")
    earlier = build(
        tmp_path / "earlier.cpp", tmp_path, *PLUGIN, "-Wl,-soname,libbarrier_bench.so.0"
    )
    earlier = earlier.rename(tmp_path / "libbarrier_bench.so.0")
    linked = ["-Wl,--no-as-needed", earlier, f"-Wl,-rpath,{tmp_path}"]
    plugin = build(ROOT / "examples/ring_plugin.cpp", tmp_path, *PLUGIN, *linked)
    assert re.search("so.0, .*rebuild it", refusal(run(BENCH, "--list", "--plugin", plugin)))


def test_a_plugin_of_another_interface_is_refused_unread(tmp_path):
    include = shutil.copytree(ROOT / "include", tmp_path / "include")
    for name, old, new in (
        ("participant", "int version = 2", "int version = 99"),
        ("schedule", "struct ScheduleAlgorithm {", "struct ScheduleAlgorithm { long added = -1;"),
    ):
        header = include / f"barrier_bench/{name}.hpp"
        header.write_text(header.read_text().replace(old, new))
    plugin = build(ROOT / "examples/ring_plugin.cpp", tmp_path, *PLUGIN, include=include)
    assert re.search("interface version 99.*rebuild it", refusal(run(BENCH, "--plugin", plugin)))


def test_a_plugin_in_the_cpp_librarys_debug_mode_is_refused(tmp_path):
    plugin = build(
        renamed(ROOT / "algorithms/counters/counter.cpp", tmp_path),
        tmp_path,
        *PLUGIN,
        "-D_GLIBCXX_DEBUG",
    )
    assert re.search(r"another C\+\+ library.*rebuild it", refusal(run(BENCH, "--plugin", plugin)))


@pytest.mark.parametrize(
    "code, cause",
    [
        ("namespace barrier_bench { int gone(); } int used = barrier_bench::gone();", "gone"),
        ('extern "C" int PMPI_Comm_rank() { return 0; }', "another MPI library"),
    ],
)
def test_a_plugin_that_was_linked_with_other_libraries_is_refused(tmp_path, code, cause):
    (tmp_path / "mine.cpp").write_text(code)
    message = refusal(run(BENCH, "--plugin", build(tmp_path / "mine.cpp", tmp_path, *PLUGIN)))
    assert cause in message and "rebuild it" in message


def test_the_library_exports_its_public_interface_and_one_internal_namespace():
    library = BUILD / "bench/libbarrier_bench.so"
    symbols = succeeds(run("nm", "-D", "--defined-only", library)).stdout.split()[2::3]
    outside = [
        name for name in symbols if not re.match(r"_Z(T.)?NK?13barrier_bench8internal", name)
    ]
    readable = succeeds(run("c++filt", *outside)).stdout.splitlines()
    found = {re.sub(r"^.* for |[(\[].*", "", name) for name in readable}
    public = """Error make_barrier make_split_barrier Participant::integer Participant::text
        RegisterBarrier::RegisterBarrier RegisterSchedule::RegisterSchedule Waiter::Waiter
        RegisterThreads::RegisterThreads
        Waiter::rest Waiter::sleep Waiter::wake_sleepers Error::from_mpi
        Word::sleep_while Word::wake_sleepers yield_processor"""
    expected = {f"barrier_bench::{name}" for name in public.split()}
    in_c = "create create_fortran wait free".split()
    in_c += ["error", *(f"split_{name}" for name in [*in_c, "arrive", "test"])]
    expected |= {f"barrier_bench_{name}" for name in in_c}
    # Whether a type's description is emitted depends on the compiler.
    classes = {f"barrier_bench::{name}Barrier" for name in ("", "Split", "Splittable")}
    assert found - classes == expected

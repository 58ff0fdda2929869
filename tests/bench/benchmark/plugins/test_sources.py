"""--plugin FILE.cpp."""

import re
import shlex
import shutil

import pytest
from conftest import (
    BENCH,
    BUILD,
    LAUNCHER,
    QUICK,
    ROOT,
    RUN,
    SANITIZED,
    finish,
    mpiexec,
    needs_two_cpus,
    refusal,
    run,
    start,
    succeeds,
)

RING = (ROOT / "examples/ring_plugin.cpp").read_text()
BUILD_INFO = BUILD / "bench/benchmark/build_info.hpp"
WRONG = ROOT / "tests/bench/checker/wrong_barriers.cpp"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/barrier-bench"


def builds_in(cache):
    return {path.name: path.stat().st_ino for path in cache.glob("*.so")}


def test_it_is_built_once_and_again_only_when_it_or_its_header_has_changed(tmp_path, cache):
    folder = tmp_path / "my #1 $barriers"
    folder.mkdir()
    source, header = folder / "it's mine.cpp", folder / "a name.hpp"
    source.write_text('#include "a name.hpp"\n' + RING.replace('"ring"', "NAME"))
    header.write_text('#define NAME "first"\n')

    def explains(name):
        return [BENCH, "explain", "--plugin", source, "-a", name, "--ranks", "2..9"]

    jobs = [start(LAUNCHER, "-n", "2", *explains("first")) for _ in range(3)]
    assert all(succeeds(finish(job)).stdout.endswith("\n8 of 8 proved.\n") for job in jobs)
    built = builds_in(cache)
    source.touch()
    succeeds(run(*explains("first")))
    assert len(built) == 1 and builds_in(cache) == built

    header.write_text('#define NAME "second"\n')
    succeeds(run(*explains("second")))
    assert len(builds_in(cache)) == 2 and built.items() <= builds_in(cache).items()
    assert {path.suffix for path in cache.iterdir()} == {".so", ".inputs", ".lock"}


def test_a_compilers_error_is_shown_once(tmp_path, cache):
    (tmp_path / "bad.cpp").write_text("int answer = forty_two;\n")
    options = ["--plugin", tmp_path / "bad.cpp"]
    sweep = [BUILD / "barrier-sweep", "-n", "3", "-o", tmp_path / "sweep", "--", *options]
    for done in (mpiexec(3, BENCH, *options), run(*sweep)):
        assert (done.returncode, done.stdout) == (
            2,
            "",
        ) and "cannot build the plug-in" in done.stderr
        assert len(re.findall(r"bad.cpp:1:\d+: error: .*forty_two", done.stderr)) == 1
    assert not builds_in(cache)
    assert "no such file" in refusal(run(BENCH, "--list", "--plugin", tmp_path / "none.cpp"))


def test_without_a_compiler_the_command_for_another_machine_is_given_and_works(tmp_path, cache):
    shutil.copy(ROOT / "examples/ring_plugin.cpp", tmp_path)
    listing = [BENCH, "--list", "--plugin"]
    compiler = re.search(r"compiler_command = R\"meson\(([^\n)]+)", BUILD_INFO.read_text())[1]
    private = ["unshare", "--mount", "--map-root-user"]
    hide = [*private, "sh", "-c", 'mount --bind /dev/null "$0" && exec "$@"', compiler]
    if run(*hide, "true").returncode:
        pytest.skip("needs a mount namespace")
    done = run(*hide, *listing, "ring_plugin.cpp", cwd=tmp_path)
    assert "the compiler is missing" in refusal(done)
    succeeds(run("sh", "-c", done.stderr.splitlines()[-1], cwd=tmp_path))
    assert "laps=2" in succeeds(run(*hide, *listing, "ring_plugin.so", cwd=tmp_path)).stdout


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_advice_names_the_built_file_and_the_check_that_is_still_due(bench, cache):
    result = bench(2, "--plugin", WRONG, "-a", "good", "--baseline", "good", *QUICK)
    before, _, command = result.done.stdout.partition("unmodified:\n")
    assert "memory ordering of good is not checked" in " ".join(before.split())
    (verify,) = [shlex.split(line) for line in before.splitlines() if " verify " in line]
    assert verify[-5:] == ["verify", "--plugin", str(WRONG), "-a", "good"]
    assert f"--plugin {cache}/wrong_barriers-" in command
    command = command.replace("./your-program", f"'{BUILD}/examples/barrier_loop' 2")
    done = succeeds(run("sh", "-c", command, env={"BARRIER_BENCH_VERBOSE": "1"}))
    assert "good/shm ran 24 barriers" in done.stderr

    done = mpiexec(2, RUN, "--plugin", WRONG, "-a", "good", BUILD / "examples/barrier_loop", "2")
    assert "takes only a built plug-in" in done.stderr


@needs_two_cpus
def test_tune_and_a_sweep_take_a_source(tmp_path):
    plugin = ["--plugin", ROOT / "examples/ring_plugin.cpp"]
    succeeds(mpiexec(2, BENCH, "tune", *plugin, "-o", tmp_path / "node.json"))
    own = ["-n", "2", "--launches", "2", "-o", tmp_path / "sweep"]
    done = succeeds(run(BUILD / "barrier-sweep", *own, "--", *plugin, "-a", "ring", *QUICK))
    assert "ring/shm" in done.stdout

"""barrier-run, as a program that starts another."""

import shutil

import pytest
from conftest import BUILD, PRELOAD, RUN, SANITIZED, mpiexec, refusal, run, succeeds


def test_it_becomes_the_program_and_leaves_it_its_arguments():
    script = 'echo "$PPID $BARRIER_BENCH_ALGORITHM $BARRIER_BENCH_WAIT $*"; exit 7'
    parent = run("sh", "-c", "echo $PPID").stdout.strip()
    done = run(RUN, "-a", "tree", "--wait=nap", "sh", "-c", script, "sh", "--wait", "a b", "-a")
    assert (done.returncode, done.stdout) == (7, f"{parent} tree nap --wait a b -a\n")


@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_it_keeps_what_is_preloaded_already():
    done = run(RUN, "printenv", "LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
    assert done.stdout == f"{PRELOAD}:libm.so.6\n"


def test_it_finds_its_library_through_a_link_and_in_a_folder_with_a_space(tmp_path):
    prefix = tmp_path / "my prefix"
    for folder in ("bin", "lib"):
        (prefix / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to(shutil.copy(RUN, prefix / "bin"))
    assert "cannot find" in refusal(run(tmp_path / "link", "true"))
    for library in (BUILD / "bench").glob("libbarrier_bench*.so*"):
        if library.is_file():
            shutil.copy(library, prefix / "lib")
    done = mpiexec(2, tmp_path / "link", "--verbose", BUILD / "tests/semantics", "barriers", "9")
    assert "ran 1 barrier on" in succeeds(done).stderr


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--fast", "echo"], "unknown option '--fast'"),
        (["--verbose", "-xy", "echo"], "unknown option '-xy'"),
        (["--wait", "spin", "echo"], "choose from: adaptive, nap"),
        (["--plugin", "absent.so", "echo"], "absent.so"),
        (["-a"], "-a needs a value"),
        (["--profile=", "echo"], "--profile needs"),
        (["--verbose"], "name a program"),
        (["./absent"], "'./absent': No such file"),
        (["/"], "'/': Permission denied"),
    ],
)
def test_bad_input_starts_nothing(words, cause):
    assert cause in refusal(run(RUN, *words))

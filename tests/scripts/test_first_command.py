"""scripts/quickstart on made-up systems, as far as the first compiler call."""

import re
import shutil

import pytest
from conftest import ROOT, refusal, run

TOOLS = "bash env true sed sort head tail cat rm mv mkdir mktemp touch chmod dirname timeout ln"
TOOLS += " realpath"
LEAST = dict(line.split() for line in (ROOT / "scripts/least-versions").read_text().splitlines())
# Ubuntu 24.04's MPICH starts processes that know nothing of each other.
SINGLES, ONE_JOB = '"$3"; "$3"', 'SIZE=2 "$3"; SIZE=2 "$3"'
MESON = """case $1 in
  --version) echo {version};;
  setup) mkdir -p "$2"; touch "$2/build.ninja"; echo "{name} CXX=$CXX $*; $PKG_CONFIG_PATH";;
  *) exit 42;;
esac"""


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def quickstart(tmp_path):
    shutil.copytree(
        ROOT / "scripts", tmp_path / "scripts", ignore=shutil.ignore_patterns("barrier_*")
    )
    shutil.copy(ROOT / "environment.yml", tmp_path)
    program(tmp_path / "conda-meson", MESON.format(version="1.9", name="conda's meson"))
    for name in TOOLS.split():
        (tmp_path / "tools").mkdir(exist_ok=True)
        (tmp_path / "tools" / name).symlink_to(shutil.which(name))

    def launch(
        *arguments,
        mpich=ONE_JOB,
        openmpi=ONE_JOB,
        meson="1.0.1",
        fmt="9.1.0",
        conda=None,
        module=False,
    ):
        compiler = """echo 'printf ${SIZE:-1}' >"$3"; chmod +x "$3" """
        programs = {
            "apt-get": 'echo "apt-get $*"',
            "apt-cache": "echo offered",
            "dpkg-query": "echo not-installed",
            "sudo": 'exec "$@"',
            "c++": "echo 12",
            "python3": "echo 99",
            "pkg-config": f'[ "$2" = fmt ] && echo {fmt} || echo 99',
            "meson": MESON.format(version=meson, name="meson"),
            "mpicc.mpich": compiler,
            "mpicc.openmpi": compiler,
            "mpiexec.mpich": mpich,
            "mpiexec.openmpi": openmpi,
        }
        if conda:
            programs[
                conda
            ] = 'echo "conda $*"; mkdir -p "$4/bin"; ln -s "$PWD/conda-meson" "$4/bin/meson"'
        for name, script in programs.items():
            program(tmp_path / "bin" / name, script)
        program(tmp_path / "module/mpicxx", "")
        folders = ["module"] * module + ["bin", "tools"]
        path = ":".join(str(tmp_path / each) for each in folders)
        variables = [f"PATH={path}", f"HOME={tmp_path}", "PKG_CONFIG_PATH=/site"]
        return run("env", "-i", *variables, tmp_path / "scripts/quickstart", *arguments)

    return launch


def reaches_the_compiler(done):
    assert done.returncode == 42, done.stdout + done.stderr
    return done.stdout


def test_an_mpich_that_works_is_taken(quickstart):
    said = reaches_the_compiler(quickstart())
    assert "libmpich-dev" in said and "-Dmpi=mpich" in said and "openmpi" not in said


def test_an_mpich_that_starts_jobs_of_one_rank_gives_way_to_open_mpi(quickstart):
    said = reaches_the_compiler(quickstart(mpich=SINGLES))
    assert re.search(
        "mpich cannot run a job of two ranks.*libopenmpi-dev.*-Dmpi=ompi-c", said, re.S
    )
    again = reaches_the_compiler(quickstart(mpich=SINGLES))
    assert "--reconfigure" in again and "-Dmpi" not in again


def test_where_no_library_works_conda_brings_one(quickstart):
    said = reaches_the_compiler(quickstart(mpich=SINGLES, openmpi="exit 1", conda="mamba"))
    assert re.search(r"conda create .* mpich .*meson CXX=\S*build-conda/bin/mpicxx", said, re.S)


@pytest.mark.parametrize("conda", ["micromamba", "conda"])
def test_old_packages_are_named_and_conda_is_used_now_and_later(quickstart, conda):
    old = {"meson": "0.61.2", "fmt": "8.1.1", "conda": conda}
    said = reaches_the_compiler(quickstart(**old))
    assert "meson 0.61.2 is too old" in said and "fmt 8.1.1 is too old" in said
    assert " meson " in said.partition("conda create")[2] and "conda's meson" in said
    again = reaches_the_compiler(quickstart(**old))
    assert "conda's meson" in again and "create" not in again and "apt-get" not in again


def test_without_conda_the_command_that_gets_it_is_given(quickstart):
    done = quickstart(fmt="8.1.1")
    assert done.returncode == 2 and re.search("install.sh.* && .*scripts/quickstart$", done.stdout)


@pytest.mark.parametrize("fmt", ["9.1.0", "8.1.1"])
def test_a_loaded_module_is_the_only_mpi(quickstart, tmp_path, fmt):
    said = reaches_the_compiler(quickstart(module=True, fmt=fmt, conda="conda"))
    assert f"CXX={tmp_path}/module/mpicxx setup build -Dmpi=compiler" in said
    assert not re.search("mpich|openmpi|mpi4py", said) and ("conda create" in said) == (fmt < "9")


def test_a_sites_wrapper_keeps_its_pkg_config_beside_condas_packages(quickstart):
    said = reaches_the_compiler(quickstart(module=True, fmt="8.1.1", conda="conda"))
    created = next(line for line in said.splitlines() if line.startswith("conda create"))
    assert "pkg-config" not in created.split() and " fmt " in created
    assert re.search(r"--pkg-config-path=\S*build-conda/lib/pkgconfig.*; /site$", said, re.M)


@pytest.mark.parametrize("option", ["-h", "--help"])
def test_help_installs_and_builds_nothing(quickstart, option):
    done = quickstart(option)
    assert (
        done.returncode == 0 and done.stdout.startswith("Usage:") and "apt-get" not in done.stdout
    )


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--fast"], "unknown argument '--fast'"),
        (["node"], "unknown argument 'node'"),
        (["-o"], "-o needs a value"),
        (["--budget", "20"], "such as 90s"),
        (["--budget=0min"], "such as 90s"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_installed(quickstart, arguments, cause):
    assert cause in refusal(quickstart(*arguments))


def test_a_module_that_is_loaded_later_gets_a_new_build_and_the_old_one_is_kept(
    quickstart, tmp_path
):
    reaches_the_compiler(quickstart())
    assert "module/mpicxx setup build" in reaches_the_compiler(quickstart(module=True))
    assert [path.read_text() for path in tmp_path.glob("build-*/mpi-chosen")] == ["mpich\n"]


def test_the_manual_and_meson_state_the_least_versions():
    manual = (ROOT / "docs/getting-started.md").read_text().lower()
    spelt = {"c++": "gcc", "nlohmann_json": "nlohmann-json"}
    assert [
        name
        for name, least in LEAST.items()
        if f"{spelt.get(name, name.lower())} {least}" not in manual
    ] == []
    assert f"meson_version: '>={LEAST['meson']}'" in (ROOT / "meson.build").read_text()

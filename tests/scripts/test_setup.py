"""The scripts that set up a machine and a build folder."""

import json
import shutil

import pytest
from conftest import ROOT, run, succeeds


@pytest.fixture
def system(tmp_path):
    """Runs install-packages where nothing is installed, and apt is made up."""

    def install(apt_get='echo "apt-get $*"', lacks="nothing", **env):
        programs = {
            "apt-get": apt_get,
            "apt-cache": f'[ "$2" = {lacks} ] || echo offered',
            "dpkg-query": "echo not-installed",
            "sudo": 'exec "$@"',
        }
        for name, script in programs.items():
            if script:
                (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
                (tmp_path / name).chmod(0o755)
        for name in ("bash", "env"):
            (tmp_path / name).symlink_to(shutil.which(name))
        (tmp_path / "true").symlink_to(shutil.which("true"))
        env = {"PATH": str(tmp_path), "CONDA_PREFIX": ""} | env
        return run(ROOT / "scripts/install-packages", "build", "test", env=env)

    return install


def test_any_system_with_apt_gets_the_packages_that_it_offers(system):
    installed = succeeds(system(lacks="relacy-dev")).stdout.splitlines()[-1].split()
    assert {"install", "meson", "libck-dev"} <= set(installed) and "relacy-dev" not in installed


def test_apts_own_words_are_shown_when_it_fails(system):
    done = system(apt_get='[ "$1" = update ] || { echo "held broken packages"; exit 100; }')
    assert (done.returncode, done.stdout) == (100, "held broken packages\n")


def test_without_apt_the_packages_are_named(system):
    assert "libhwloc-dev" in succeeds(system(apt_get=None)).stderr


@pytest.mark.parametrize("has_meson", [True, False])
def test_nothing_is_installed_inside_our_conda_environment_but_is_in_another(
    system, tmp_path, has_meson
):
    (tmp_path / "conda/bin").mkdir(parents=True)
    if has_meson:
        (tmp_path / "conda/bin/meson").touch(0o755)
    assert (succeeds(system(CONDA_PREFIX=str(tmp_path / "conda"))).stdout == "") == has_meson


def test_among_several_builds_a_test_that_none_ran_has_failed(tmp_path):
    for name, ran in (("one", "a"), ("other", "b")):
        cases = [f'<testcase name="{x}">{"<skipped/>" * (x != ran)}</testcase>' for x in "abc"]
        (tmp_path / f"{name}.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    count = [ROOT / "scripts/dev/count-tests", *tmp_path.glob("*.xml")]
    assert succeeds(run(*count)).stdout.endswith("2 passed, 0 failed, 4 skipped\n")
    done = run(*count, "--no-skips")
    assert done.returncode == 1 and done.stdout.endswith(".c\n2 passed, 1 failed, 0 skipped\n")


def test_the_count_repeats_each_failure_with_its_report_and_its_cause(tmp_path):
    failed = '<testcase classname="file" name="b"><failure message="signal 11"/></testcase>'
    report = tmp_path / "report.xml"
    report.write_text(f'<testsuite><testcase name="a"/>{failed}</testsuite>')
    done = run(ROOT / "scripts/dev/count-tests", report)
    assert done.returncode == 1
    assert (
        done.stdout == f"failed in {report}: file.b\n  signal 11\n1 passed, 1 failed, 0 skipped\n"
    )


@pytest.mark.slow
def test_a_build_folder_finds_a_package_that_arrives_later(tmp_path):
    # Stands before the real header, if there is one.
    header = tmp_path / "include/relacy/relacy.hpp"
    header.parent.mkdir(parents=True)

    def sources_when(text):
        header.write_text(text)
        options = ["-Dtests=enabled", f"-Dcpp_args=-I{tmp_path}/include"]
        succeeds(run(ROOT / "scripts/configure", tmp_path / "build", *options, cwd=ROOT))
        commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
        return {command["file"].rpartition("/")[2] for command in commands}

    assert "no_relacy.cpp" in sources_when("#include <not-installed-yet>")
    assert {"model_test.cpp", "ordering.cpp"} <= sources_when("")

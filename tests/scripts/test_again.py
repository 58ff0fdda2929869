"""barrier-sweep --again, and that no other command runs anything of a folder's."""

import json
import shutil

import pytest
from conftest import BENCH, BUILD, LAUNCHER, ROOT, Result, refusal, run, said, succeeds
from studies import COMPARE, GOOD, PLOT, SWEEP, script, stored_text, sweep, with_plugin


def again(folder, *words, source="study", **how):
    return run(SWEEP, "--again", source, "-o", "anew", *words, cwd=folder, **how)


@pytest.mark.slow
def test_a_copy_runs_again_elsewhere_with_its_plugins_sources_sets_and_variables(tmp_path):
    home, elsewhere = tmp_path / "home", tmp_path / "else where"
    (home / "code").mkdir(parents=True)
    shutil.copy(GOOD, home / "built.so")
    shutil.copy(ROOT / "tests/scripts/changing.cpp", home / "barrier.hpp")
    (home / "code/mine.cpp").write_text('#include "../barrier.hpp"\n')
    sets = [*with_plugin("z", "built.so"), "--set", "a=UCX_OWN=1 --plugin=code/mine.cpp"]
    succeeds(sweep(home, *sets, UCX_INHERITED=2))
    kept = sorted(str(at.relative_to(home / "study/a")) for at in home.glob("study/a/**/*.*p*"))
    assert kept == [f"plugins/{at}" for at in ("barrier.hpp", "code/mine.cpp", "code/mine.cpp.so")]
    shutil.copytree(home / "study", elsewhere / "study")
    shutil.rmtree(home)
    before = stored_text(elsewhere / "study")

    done = succeeds(again(elsewhere, env={"OMP_NEW": "3"}))
    announcement, differences = done.stdout.split("\n\n")[:2]
    assert "2 launches of:" in " ".join(announcement.split()) and "UCX_OWN=1" in announcement
    assert f"{elsewhere}/study/z/plugins/built.so" in announcement
    assert differences.splitlines()[:4] == [
        line
        for name in "za"
        for line in (f"{name}: what differs from the original:", "  OMP_NEW: unset -> 3")
    ]
    assert "Old: z, 2 launches" in done.stdout and stored_text(elsewhere / "study") == before
    variables = Result(elsewhere / "anew/a/launch-002.json").ours["identity"]["variables"]
    assert (variables["UCX_OWN"], variables["UCX_INHERITED"]) == ("1", "2")
    assert (elsewhere / "anew/a/plugins/barrier.hpp").exists()
    assert "4 of 4 are there" in succeeds(again(elsewhere, env={"OMP_NEW": "3"})).stderr


@pytest.mark.slow
def test_a_program_runs_again_where_its_files_are_or_as_it_is_named_anew(tmp_path):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    script(home / "app", 'echo "time $(cat "$1") $API_TOKEN" >>seen; echo time 5')
    (home / "mesh").write_text("1")
    words = ["--set", "a=API_TOKEN=first-secret", "--figure", r"time (\d+)"]
    succeeds(sweep(home, *words, "--program", "./app", "mesh", launches=1))
    shutil.copytree(home / "study", elsewhere / "study")
    assert "API_TOKEN" in refusal(again(elsewhere))
    token = {"env": {"API_TOKEN": "second-secret"}}
    done = succeeds(again(elsewhere, **token))
    assert "a: nothing differs" in done.stdout and "secret" not in done.stdout
    assert (home / "seen").read_text().splitlines()[-1] == "time 1 second-secret"

    shutil.rmtree(elsewhere / "anew")
    home.rename(tmp_path / "moved")
    assert "'./app'" in again(elsewhere, **token).stderr
    (elsewhere / "mesh").write_text("2")
    done = succeeds(again(elsewhere, "--program", "../moved/app", "mesh", **token))
    assert "the input 'mesh': " in done.stdout


@pytest.mark.parametrize("name", ["sets-1", "program-1"])
def test_a_folder_of_an_earlier_release_runs_again(tmp_path, name):
    shutil.copytree(ROOT / "tests/scripts/formats" / name, tmp_path / "study")
    words = ["--program", BUILD / "examples/stencil", 10]
    if name == "sets-1":
        words = [f"--set={each}={BENCH} -a counter --rounds 1" for each in ("old", "new")]
    done = succeeds(again(tmp_path, *words))
    assert "does not say which libraries" in said(done)
    assert len(list(tmp_path.glob("anew/*/launch-*.json"))) == 4


def test_what_cannot_be_run_again_is_refused(tmp_path):
    assert "no sweep's folder" in refusal(again(tmp_path))
    study = shutil.copytree(ROOT / "tests/scripts/formats/sets-1", tmp_path / "study")
    assert "outside it" in refusal(run(SWEEP, "--again", study, "-o", study / "more"))
    assert "no such set" in refusal(again(tmp_path, "--set", "third="))
    assert "takes no --program" in refusal(again(tmp_path, "--program", "true"))
    (study / "old/sweep.settings").write_text('{"variables": {}, "recipe": {"ranks": "two"}}')
    assert "sweep.settings" in refusal(again(tmp_path))
    (study / "sweep.sets").write_text("old\n../study/new\n")
    assert "no path" in refusal(again(tmp_path))
    assert not (tmp_path / "anew").exists()


@pytest.mark.slow
def test_reading_a_folder_runs_nothing_of_it_and_changes_nothing(tmp_path):
    launcher = script(tmp_path / "launch", f'touch "{tmp_path}/ran"; exec {LAUNCHER} "$@"')
    sets = [*with_plugin("old", GOOD), *with_plugin("new", GOOD)]
    succeeds(sweep(tmp_path, "--launcher", launcher, *sets))
    (tmp_path / "ran").unlink()
    before = stored_text(tmp_path / "study")
    succeeds(run(COMPARE, "study", "--fail-above", "1e9", cwd=tmp_path))
    succeeds(run(PLOT, "study", "-a", "changing", cwd=tmp_path))
    assert not (tmp_path / "ran").exists() and stored_text(tmp_path / "study") == before
    assert json.loads((tmp_path / "study/new/sweep.asked").read_text())["kept_files"]

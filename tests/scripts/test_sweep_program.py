"""barrier-sweep --program. Most "programs" here are scripts that print a figure of their own."""

import json
import random
import re
import sys

import pytest
from conftest import BUILD, refusal, run, succeeds

from barrier_tools.statistics.comparison import change_in_pairs

SWEEP = BUILD / "barrier-sweep"
# Prints the next of the words in RATES, or does as that word says.
SCRIPT = """#!/bin/sh
echo x >>"count-$RATES"
word=$(echo $RATES | cut -d' ' -f"$(wc -l <"count-$RATES")")
echo "Rate: 1 at first"
case $word in crash) echo "Rate: 9999"; exit 3;; hang) exec sleep 100;; *) echo "Rate: $word";; esac
"""


def text_of(done):
    return " ".join(done.stdout.split())


@pytest.fixture
def sweep(tmp_path):
    (tmp_path / "app").write_text(SCRIPT)
    (tmp_path / "app").chmod(0o755)

    def launch(old, new, *options, launches=4):
        words = ["-n", 1, "-o", "study", "--launches", launches, "--launcher", "env N={n}"]
        words += ["--set", f"old=RATES='{old}'", "--set", f"new=RATES='{new}'"]
        return run(
            SWEEP, *words, "--figure", r"Rate: (\S+)", *options, "--program", "./app", cwd=tmp_path
        )

    return launch


@pytest.mark.parametrize("flags, verdict", [(["--higher-is-better"], "faster"), ([], "slower")])
def test_a_figure_is_judged_gated_exported_and_plotted(sweep, tmp_path, flags, verdict):
    done = succeeds(sweep("100 102 98 1.0D+02", "200 203 197 201", *flags))
    speed = "2x" if flags else "0.499x"
    answer = f"new is {verdict} than old: 200 against 100, {speed} as fast (95% interval"
    assert answer in text_of(done)
    assert "Rate: 203" in (tmp_path / "study/new/launch-002.log").read_text()

    gate = run(BUILD / "barrier-compare", "study", "--fail-above", "5", cwd=tmp_path)
    assert gate.returncode == (0 if flags else 1) and answer in text_of(gate)
    succeeds(run(BUILD / "barrier-plot", "study", "--export", "t.json", cwd=tmp_path))
    assert answer in (tmp_path / "plots/index.html").read_text().partition("<figure")[0]
    (row,) = json.loads((tmp_path / "t.json").read_text())["barrier_table"]["rows"]
    assert (row["verdict"], round(row["new_figure"])) == (verdict, 200)


def test_where_it_cannot_tell_it_names_the_launches_that_would_and_resumes(sweep):
    rates = ("100 " * 40, "90 130 " * 20)
    text = text_of(succeeds(sweep(*rates)))
    assert "Cannot tell whether new differs from old" in text
    needed = int(text.split()[-1].strip("."))
    done = succeeds(sweep(*rates, launches=needed))
    assert "8 of" in done.stderr and "new is slower" in text_of(done)
    assert "other settings" in refusal(sweep(*rates, "--higher-is-better"))


@pytest.mark.parametrize(
    "word, cause", [("crash", "status 3"), ("nan", "no positive number"), ("hang", "timeout")]
)
def test_a_failure_is_the_headline_never_a_figure_and_outlives_a_retry(
    sweep, tmp_path, word, cause
):
    options = ("100 101 99 100", f"100 {word} 99 100 101", "--launch-timeout", "2")
    for launches in (4, 5):
        done = sweep(*options)
        headline = " ".join(done.stdout.split("\n\n")[-1].split())
        assert headline.startswith(
            f"FAILED: new failed in 1 of {launches} launches, and old in none"
        )
        assert done.returncode == 1 and cause in headline
        assert re.search(r"(99\.\d|100) against (99\.\d|100),", headline)
    gate = run(BUILD / "barrier-compare", "study", "--fail-above", "5", cwd=tmp_path)
    assert gate.returncode == 1 and "FAILED: new" in gate.stdout


def test_a_side_that_always_fails_is_on_the_page(sweep, tmp_path):
    assert sweep("crash crash", "5 6", launches=2).returncode == 1
    succeeds(run(BUILD / "barrier-plot", "study", cwd=tmp_path))
    assert "old failed in 2 of 2 launches" in (tmp_path / "plots/index.html").read_text()


def test_the_default_sides_are_bound_and_arguments_arrive_as_typed(tmp_path):
    script = "import json, os, sys; print(json.dumps([os.getenv('LD_PRELOAD'), *sys.argv[1:]]))"
    words = ["$HOME", "a b", "", ":", "--", "-n", "{n}", 'it\'s \\ "x"', "--mca", "*", "--program"]
    (tmp_path / "app").write_text(f"#!{sys.executable}\n{script}")
    (tmp_path / "app").chmod(0o755)
    for folder, arguments in (("odd", words), ("plain", words[:2] + words[4:7])):
        options = ["-n", 1, "-o", folder, "--launches", 1, "--launch-timeout", 100]
        done = succeeds(run(SWEEP, *options, "--program", "./app", *arguments, cwd=tmp_path))
        assert "One launch gives no interval" in text_of(done)
        for side in ("library", "tuned"):
            preload, *seen = json.loads((tmp_path / folder / side / "launch-001.log").read_text())
            assert seen == arguments and bool(preload) == (side == "tuned")
            settings = json.loads((tmp_path / folder / side / "sweep.settings").read_text())
            assert settings["launcher"][1:3] == ["--bind-to", "core"]


def test_a_drop_in_that_did_not_run_is_no_silent_tie(tmp_path):
    options = ["-n", 1, "-o", tmp_path, "--launches", 1, "--launch-timeout", 100]
    sets = ["--set", "plain=", "--set", "slip=-a nope"]
    done = run(SWEEP, *options, *sets, "--program", BUILD / "examples/stencil", 10)
    assert "under slip the drop-in warned" in text_of(succeeds(done)) and "nope" in done.stdout


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--program"], "needs your program"),
        (["--program", "./absent"], "no such program"),
        (["--figure", "("], "for a --program"),
        (["--figure", "(", "--program", "true"], "no regular expression"),
        (["--higher-is-better", "--program", "true"], "for a --figure"),
        (["--set", "a=--nope", "--program", "true"], "unknown option"),
        (["--set", "a=--verbose true", "--program", "true"], "barrier-run's options"),
    ],
)
def test_bad_usage_is_refused_before_any_launch(tmp_path, words, cause):
    assert cause in refusal(run(SWEEP, "-n", 2, "-o", "study", *words, cwd=tmp_path))
    assert not list(tmp_path.iterdir())


def test_equal_sets_seldom_claim_a_change():
    noise = random.Random(1)

    def study():
        pairs = [(noise.lognormvariate(0, 0.2), noise.lognormvariate(0, 0.2)) for _ in range(10)]
        return change_in_pairs([pairs]).verdict

    assert 20 < sum(study() in ("slower", "faster") for _ in range(1000)) < 75

"""tests/bench/benchmark/twins_test.cpp holds barrier-bench to the same table."""

import json

import made_up
import pytest
from conftest import ROOT

from barrier_tools import quickstart
from barrier_tools.cli import number, rough_time
from barrier_tools.statistics.estimates import estimate_median

TWINS = json.loads((ROOT / "tests/twins.json").read_text())


@pytest.mark.parametrize("value, text", TWINS["numbers"])
def test_numbers_are_written_alike(value, text):
    assert number(value) == text


@pytest.mark.parametrize("seconds, text", TWINS["rough_times"])
def test_rough_times_are_written_alike(seconds, text):
    assert rough_time(seconds) == text


def test_the_rehearsal_is_of_what_the_quickstart_runs():
    assert TWINS["quickstart"] == {
        "launches": quickstart.LAUNCHES,
        "options": " ".join(quickstart.OPTIONS),
    }


@pytest.mark.parametrize("count, claims, low", TWINS["ranks_of_a_medians_lower_bound"])
def test_the_interval_of_a_median_is_the_binomial_tables(count, claims, low):
    interval = estimate_median(range(1, count + 1), claims).interval
    assert interval == ((low, count + 1 - low) if low else None)


@pytest.mark.parametrize("row", TWINS["answers"], ids=lambda row: row["why"])
def test_the_same_answer_is_given(row, tmp_path):
    cases = []
    for scene, times in row["rounds"].items():
        ranks, pattern = scene.split()
        for name, rounds in times.items():
            gain = estimate_median(
                [theirs / ns for theirs, ns in zip(times["mpi-barrier"], rounds)]
            )
            more = {
                "rounds": rounds,
                "speedup": gain.median,
                "handover_ns": TWINS["core_to_core_ns"],
            }
            if first := row.get("same_as", {}).get(name):
                more["same_as"] = made_up.case(first, 1)["name"]
            over = "mpi" if name.startswith("mpi-") else "shm"
            median = estimate_median(rounds).median
            cases.append(made_up.case(name, median, over, int(ranks), pattern, **more))
    assert made_up.answer_of(made_up.write(tmp_path / "run.json", cases)) == row["answer"]


@pytest.mark.parametrize("row", TWINS["names"], ids=lambda row: row["name"])
def test_the_names_of_cases_are_taken_apart_as_they_were_put_together(row, tmp_path):
    path = made_up.write(tmp_path / "run.json", [made_up.case("any", 1, name=row["name"])])
    (case,) = made_up.sets_in(path)[0].launches[0].cases
    assert (case.series.choice, case.scene.pattern) == (row["short_name"], row["pattern"])

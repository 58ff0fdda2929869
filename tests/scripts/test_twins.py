"""tests/bench/benchmark/twins_test.cpp holds barrier-bench to the same table."""

import json

import made_up
import pytest
from conftest import ROOT

from barrier_tools.cli import number
from barrier_tools.summary import estimate_median

TWINS = json.loads((ROOT / "tests/twins.json").read_text())


@pytest.mark.parametrize("value, text", TWINS["numbers"])
def test_numbers_are_written_alike(value, text):
    assert number(value) == text


@pytest.mark.parametrize("count, low", TWINS["ranks_of_a_medians_lower_bound"])
def test_the_interval_of_a_median_is_the_binomial_tables(count, low):
    interval = estimate_median(range(1, count + 1)).interval
    assert interval == ((low, count + 1 - low) if low else None)


@pytest.mark.parametrize("row", TWINS["winners"], ids=lambda row: row["why"])
def test_the_same_winners_are_named(row, tmp_path):
    def case(name, transport):
        time = estimate_median(row[name])
        gain = estimate_median([theirs / ns for theirs, ns in zip(row["mpi-barrier"], row[name])])
        figures = {"ci_ns": time.interval, "speedup": gain.median, "speedup_ci": gain.interval}
        return made_up.case(name, time.median, transport, **figures)

    cases = [case("counter", "shm"), case("mcs", "shm"), case("mpi-barrier", "mpi")]
    (found,) = made_up.sets_in(made_up.write(tmp_path / "run.json", cases))
    assert row["answer"] in found.answer()


@pytest.mark.parametrize("row", TWINS["names"], ids=lambda row: row["name"])
def test_the_names_of_cases_are_taken_apart_as_they_were_put_together(row, tmp_path):
    path = made_up.write(tmp_path / "run.json", [made_up.case("any", 1, name=row["name"])])
    (case,) = made_up.sets_in(path)[0].launches[0].cases
    assert (case.series.choice, case.scene.pattern) == (row["short_name"], row["pattern"])

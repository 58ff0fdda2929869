"""What `tuned` runs before anything is timed.

The rule for that first choice was derived from the model, and here it is compared with the same
model on made-up machines. So these tests show that the two stay consistent. They are no evidence
that the first choice is fast on a real machine; only a measurement is.
"""

import json
import random
import re

import pytest
from conftest import BENCH, needs_two_cpus, run, succeeds
from served import counts, play, replacements

# The topology, and the time between two CPUs by the size of the least group that has both.
MACHINES = {
    "chiplets": ("pack:2 l3:4 core:4 pu:1", {4: 22, 16: 110, 32: 240}),
    "two meshes": ("pack:2 l3:1 core:14 pu:1", {14: 50, 28: 125}),
    "one mesh": ("core:32 pu:1", {32: 45}),
}


def explain(*options):
    return json.loads(succeeds(run(BENCH, "explain", "--json", "-t", "shm", *options)).stdout)


@pytest.mark.parametrize("placement", ["compact", "spread"])
@pytest.mark.parametrize("machine", MACHINES)
def test_the_model_puts_it_within_a_quarter_of_the_best(tmp_path, machine, placement):
    topology, times = MACHINES[machine]

    def ns(one, other):
        return next(times[size] for size in times if one // size == other // size)

    rows = [",".join(str(ns(row, other)) for other in range(row)) for row in range(max(times))]
    (tmp_path / "map.csv").write_text("\n".join([",", *rows[1:]]) + "\n")
    options = ["--topology", topology, "--placement", placement, "--ranks", "2,3,5,8,9,17,all"]
    mapped = [*options, "--latencies", tmp_path / "map.csv"]
    best = explain("--best", "1", *mapped)
    assert len(best) == 7
    for wait in ("adaptive", "nap"):
        chosen = explain("-a", "tuned", "--wait", wait, *mapped)
        for ours, theirs in zip(chosen, best, strict=True):
            assert ours["predicted_ns"]["shm"] <= 1.25 * theirs["predicted_ns"]["shm"], ours[
                "chosen"
            ]
        unmapped = explain("-a", "tuned", "--wait", wait, *options)
        assert [each["chosen"] for each in unmapped] == [each["chosen"] for each in chosen]


@pytest.mark.parametrize("seed", range(4))
def test_the_model_puts_it_within_a_quarter_of_the_best_in_an_l3_of_uneven_latencies(
    tmp_path, seed
):
    any_ns = random.Random(seed).uniform
    rows = [",".join(f"{any_ns(19, 31):.1f}" for _ in range(row)) for row in range(1, 8)]
    (tmp_path / "map.csv").write_text("\n".join([",", *rows]) + "\n")
    options = ["--topology", "l3:1 core:8 pu:1", "--ranks", "2..8"]
    options += ["--latencies", tmp_path / "map.csv"]
    for ours, best in zip(explain("-a", "tuned", *options), explain("--best", "1", *options)):
        assert ours["predicted_ns"]["shm"] <= 1.25 * best["predicted_ns"]["shm"], ours["ranks"]


@needs_two_cpus
@pytest.mark.parametrize("wait", ["adaptive", "nap"])
def test_a_program_starts_on_what_explain_shows(wait):
    (record,) = explain("-a", "tuned", "--wait", wait, "--ranks", "2")
    report = play("barriers 9", f"--wait {wait}")
    assert replacements(report) == [(record["chosen"] + "/shm", 1, 1, 2)]
    assert "as the first choice" in report


@needs_two_cpus
def test_a_race_comes_only_once_a_communicator_has_proved_busy():
    assert "race" not in play("tuning 30000")
    report = play("tuning 300000")
    assert sum(each[0] for each in counts(report)) == 300000 + 71 - 8
    assert re.search("as the winner of a race; racing took", report)

"""Which barrier is named across launches. test_twins.py has the rule on the rounds of one."""

import json
import random
from pathlib import Path

import pytest
from conftest import BUILD, run, succeeds
from made_up import answer_of, case, write, write_sweep, write_two_sockets

from barrier_tools.files.results import Scene, launch_from
from barrier_tools.statistics.summary import ResultSet
from barrier_tools.statistics.winners import winners_of

# Measured medians of six launches on an EPYC whose cores were near in two, and far in four.
DRIFTING = {
    "tuned": [35, 32, 109, 110, 109, 112],
    "counter": [44, 50, 219, 227, 214, 217],
    "layered": [50, 54, 174, 174, 168, 172],
    "dissemination": [52, 51, 176, 177, 170, 168],
    "mpi-barrier": [700, 697, 1411, 1418, 1399, 1476],
}


def test_a_barrier_that_wins_every_launch_is_named_alone_amid_drift(tmp_path):
    for launch, library_ns in enumerate(DRIFTING["mpi-barrier"]):
        cases = [
            case(
                name, ns[launch], "mpi" if "mpi" in name else "shm", speedup=library_ns / ns[launch]
            )
            for name, ns in DRIFTING.items()
        ]
        write(tmp_path / f"in/{launch}.json", cases)
    done = succeeds(run(BUILD / "barrier-plot", "in", "--export", "t.json", cwd=tmp_path))
    headline = "Fastest at 2 ranks: tuned/shm, 109 ns, 13.1x as fast as MPI_Barrier"
    assert headline in done.stdout and headline in (tmp_path / "plots/index.html").read_text()
    (winner,) = json.loads((tmp_path / "t.json").read_text())["barrier_table"]["winners"]
    assert winner == {"ranks": 2, "pattern": "back-to-back", "names": ["tuned/shm"]}


def simulated_winners(noise, launches, speed_of_first):
    """Of 25 cases that share the machine's drift, and have 2% of noise of their own."""
    read = []
    for launch in range(launches):
        drift = noise.choice([1, 3.5]) * noise.lognormvariate(0, 0.1)
        times = [100 * drift * noise.lognormvariate(0, 0.02) for _ in range(25)]
        times[0] /= speed_of_first
        cases = [case(f"b{index}", ns) for index, ns in enumerate(times)]
        document = {"barrier_bench": {"format": 1, "complete": True, "cases": cases}}
        read.append(launch_from(Path(str(launch)), document))
    ranked = ResultSet("", read).timed(Scene(2, "compact", "back-to-back"))
    return [each.case.series.algorithm for each in winners_of(ranked).cases]


@pytest.mark.parametrize("launches", [6, 12])
def test_equal_cases_seldom_get_a_sole_winner(launches):
    noise = random.Random(1)
    assert sum(len(simulated_winners(noise, launches, 1)) == 1 for _ in range(100)) <= 5


def test_a_case_that_is_a_tenth_faster_is_nearly_always_named_alone():
    noise = random.Random(2)
    assert sum(simulated_winners(noise, 6, 1.1) == ["b0"] for _ in range(200)) >= 180


@pytest.mark.parametrize("has_samples", [True, False])
@pytest.mark.parametrize(
    "mcs_ns, answer", [(110, ": counter/shm,"), (99, ": a tie of counter/shm")]
)
def test_few_launches_must_each_show_the_lead(tmp_path, has_samples, mcs_ns, answer):
    for launch, times in enumerate([(100, 120), (300, 360), (100, mcs_ns)]):
        cases = [
            case(name, ns, rounds=[ns] * 6 * has_samples)
            for name, ns in zip(("counter", "mcs"), times)
        ]
        write(tmp_path / f"{launch}.json", cases)
    assert answer in answer_of(tmp_path)


def test_cases_that_never_met_in_a_launch_are_not_told_apart(tmp_path):
    for name, ns in (("counter", 100), ("mcs", 200)):
        write(tmp_path / f"{name}.json", [case(name, ns)])
    assert "a tie of counter/shm and mcs/shm (too few rounds to tell)" in answer_of(tmp_path)


def test_each_range_of_rank_counts_has_its_winner_and_a_late_arrival_may_have_another(tmp_path):
    text = answer_of(write_two_sockets(tmp_path / "big", patterns=("late", "back-to-back")))
    assert text.startswith("Fastest at 2 to 4 ranks: counter/shm; at 4 it takes ")
    assert (
        "Fastest at 8 to 128 ranks: layered/shm; at 128 " in text
        and text.count("core-to-core") == 3
    )
    assert "When one rank arrives late, the fastest at 128 ranks is combining-tree/shm, " in text


@pytest.mark.parametrize("launches, answer", [(2, "No winner: stalled"), (3, "Fastest")])
def test_stalls_in_half_of_the_launches_leave_no_winner(tmp_path, launches, answer):
    write_sweep(tmp_path, [2], launches - 1)
    write(tmp_path / "last.json", [case("tree", 1)], warnings=[{"code": "stalled", "message": ""}])
    assert answer_of(tmp_path).startswith(answer)


def test_a_stall_takes_the_winner_from_its_own_rank_count_alone(tmp_path):
    cases = [case(name, ns, ranks=n) for n in (2, 4) for name, ns in (("tree", 1), ("mcs", 9))]
    stalled = {"code": "stalled", "message": "", "cases": [each["name"] for each in cases[2:]]}
    answer = answer_of(write(tmp_path / "run.json", cases, warnings=[stalled]))
    assert answer.startswith("Fastest at 2 ranks: tree/shm")
    assert "No winner at 4 ranks (back-to-back): stalled" in answer

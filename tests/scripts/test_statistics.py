"""Made-up data with a known answer."""

import random

import pytest

from barrier_tools.statistics.comparison import change_between
from barrier_tools.statistics.estimates import estimate_median
from barrier_tools.statistics.matching import Timing, match


def launches(noise, time_ns, count=10):
    return [time_ns * noise.lognormvariate(0, 0.05) for _ in range(count)]


@pytest.mark.parametrize("count", [6, 10, 25])
def test_intervals_of_the_median_cover_it(count):
    noise = random.Random(1)
    intervals = [estimate_median(launches(noise, 100, count)).interval for _ in range(2000)]
    assert sum(low <= 100 <= high for low, high in intervals) >= 0.93 * 2000


@pytest.mark.parametrize("count, far_share", [(3, 0), (10, 0), (10, 0.3)])
def test_intervals_of_a_change_cover_it_even_if_some_launches_are_far_slower(count, far_share):
    noise = random.Random(2)

    def side(time_ns):
        return [
            t * (3 if noise.random() < far_share else 1) for t in launches(noise, time_ns, count)
        ]

    intervals = [change_between(side(100), side(130)).interval for _ in range(2000)]
    assert sum(low <= 1.3 <= high for low, high in intervals) >= 0.93 * 2000


@pytest.mark.parametrize("slowdown, least, most", [(1, 0, 0.05), (1.2, 0.9, 1)])
def test_the_gate_fails_only_on_a_real_slowdown(slowdown, least, most):
    noise = random.Random(3)

    def fails():
        factors = [slowdown] + [1] * 39
        changes = [change_between(launches(noise, 1), launches(noise, by)) for by in factors]
        return any(change.exceeds(5, len(changes)) for change in changes)

    assert least <= sum(fails() for _ in range(200)) / 200 <= most


def test_the_gate_allows_for_the_number_of_cases():
    change = change_between([98, 100, 102], [110, 112, 114])
    assert change.exceeds(5, 1) and not change.exceeds(5, 40)


@pytest.mark.parametrize("interleaved", [False, True])
def test_an_unchanged_barrier_is_rarely_called_changed_on_a_machine_that_jumps(interleaved):
    noise = random.Random(4)

    def side(far_share):
        states = [115 if noise.random() < far_share else 30 for _ in range(10)]
        return [
            Timing(2 * state * noise.lognormvariate(0, 0.05), state, str(turn) * interleaved)
            for turn, state in enumerate(states)
        ]

    shares = (0.5, 0.5) if interleaved else (0.3, 0.8)
    verdicts = [match(*map(side, shares)).change.verdict for _ in range(1000)]
    assert verdicts.count("slower") + verdicts.count("faster") < 70 and "same" in verdicts


def test_a_slowdown_that_differs_between_the_machines_states_is_no_less_sure():
    states = [(30, 2.3), (115, 1.2)] * 3
    old = [Timing(100 + turn, state, str(turn)) for turn, (state, _) in enumerate(states)]
    new = [Timing(100 * by, state, str(turn)) for turn, (state, by) in enumerate(states)]
    assert match(old, new).change.exceeds(5, 29)

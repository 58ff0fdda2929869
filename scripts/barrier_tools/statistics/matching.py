"""Chooses which launches of two sides are compared, so that the machine's own changes are not
taken for the barrier's.

Launches are split into strata at the widest gaps between their core-to-core latencies. If the
machine changed state within a turn, its two launches fall into different strata, and each is paired
with another left-over launch of its stratum. If under half of the launches find a partner, the set
itself changes the latency, and the launches are paired by turn alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from barrier_tools.statistics.comparison import (
    Change,
    change_between,
    change_in_pairs,
    change_within,
)

# Core-to-core latencies are similar within this factor. The states of a machine lie further apart.
SIMILAR_WITHIN = 1.4
FEWEST_SIMILAR = 3


class Timing(NamedTuple):
    """The figure of one case in one launch, and the conditions under which it was taken."""

    value: float
    core_to_core_ns: float
    turn: str


Timings = Sequence[Timing]


@dataclass(frozen=True)
class Match:
    """The change in one case, and the launches that it rests on."""

    change: Change
    paired: bool
    # How many of the old and the new launches the change rests on.
    launches: tuple[int, int]
    machine_moved: bool = False
    # Why the change has no interval. It is empty if there is one.
    obstacle: str = ""


def _cuts(latencies: Sequence[float]) -> list[float]:
    """Returns where to split the sorted `latencies`, at their widest gaps, so that those of each
    part are similar."""
    cuts, parts = [], [latencies]
    while parts:
        part = parts.pop()
        if part[-1] > part[0] * SIMILAR_WITHIN:
            gap = max(range(1, len(part)), key=lambda index: part[index] / part[index - 1])
            cuts.append(part[gap])
            parts += [part[:gap], part[gap:]]
    return sorted(cuts)


def _by_core_to_core(old: Timings, new: Timings) -> list[tuple[Timings, Timings]]:
    """Splits both sides into strata of similar core-to-core latency."""
    latencies = sorted(each.core_to_core_ns for each in (*old, *new))
    if not latencies[0]:
        return [(old, new)]
    cuts = _cuts(latencies)
    return [
        (
            [each for each in old if low <= each.core_to_core_ns < high],
            [each for each in new if low <= each.core_to_core_ns < high],
        )
        for low, high in zip([0, *cuts], [*cuts, math.inf])
    ]


def _pairs(old: Timings, new: Timings) -> list[tuple[float, float]]:
    """Pairs the launches of one turn first, and then the rest in their order."""
    before, after = ({each.turn: each.value for each in side} for side in (old, new))
    pairs = [(before.pop(turn), after.pop(turn)) for turn in list(before) if turn in after]
    return pairs + list(zip(before.values(), after.values()))


def _interleaved(old: Timings, new: Timings) -> Match:
    """Compares sides that took turns, in pairs."""
    strata = _by_core_to_core(old, new)
    similar = [pairs for stratum in strata if (pairs := _pairs(*stratum))]
    count = sum(map(len, similar))
    if count >= max(FEWEST_SIMILAR, len(old) / 2):
        return Match(change_in_pairs(similar), True, (count, count), len(strata) > 1)
    # The set itself moves the core-to-core latency, as another binding would, and that counts.
    return Match(change_in_pairs([_pairs(old, new)]), True, (len(old), len(new)))


def _one_after_the_other(old: Timings, new: Timings) -> Match:
    """Compares sides that did not take turns, and allows for the machine's drift between them."""

    def change_of(figure: str) -> Change:
        return change_within(
            [
                ([getattr(each, figure) for each in one], [getattr(each, figure) for each in other])
                for one, other in shared
            ]
        )

    plain = change_between([each.value for each in old], [each.value for each in new])
    if plain.standard_error is None:
        return Match(plain, False, (len(old), len(new)), obstacle="one launch")
    strata = _by_core_to_core(old, new)
    shared = [(one, other) for one, other in strata if one and other]
    counts = (sum(len(one) for one, _ in shared), sum(len(other) for _, other in shared))
    if len(strata) > 1 and (min(counts) < FEWEST_SIMILAR or min(counts) == len(shared)):
        return Match(replace(plain, standard_error=None), False, counts, True, "drift")

    change = change_of("value")
    if all(each.core_to_core_ns for each in (*old, *new)):
        machine = change_of("core_to_core_ns")
        if machine.verdict in ("slower", "faster"):
            change = replace(change, drift=machine.ratio)
    return Match(change, False, counts, len(strata) > 1 or abs(math.log(change.drift)) > 0.02)


def match(old: Timings, new: Timings) -> Match:
    """Compares one case on two sides: in pairs if most launches took turns, and as two groups if
    not."""
    turns = {each.turn for each in old if each.turn} & {each.turn for each in new}
    if len(turns) < max(2, min(len(old), len(new)) / 2):
        return _one_after_the_other(old, new)
    return _interleaved(*([each for each in side if each.turn in turns] for side in (old, new)))

"""Which launches of two sides are held against each other, so that the machine's own changes are
not taken for the barrier's. docs/comparing.md gives the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from barrier_tools.comparison import Change, change_between, change_in_pairs, change_within

# Hand-overs are alike within this factor. The states of a machine lie further apart.
ALIKE_WITHIN = 1.4
FEWEST_ALIKE = 3


class Timing(NamedTuple):
    """Of one case in one launch."""

    value: float
    hand_over_ns: float
    turn: str


Timings = Sequence[Timing]


@dataclass(frozen=True)
class Match:
    change: Change
    paired: bool
    # How many of the old and the new launches the change rests on.
    launches: tuple[int, int]
    machine_moved: bool = False
    # Why it has no interval, if so.
    obstacle: str = ""


def _cuts(hand_overs: Sequence[float]) -> list[float]:
    """Parts sorted values at their widest gaps, until those of each part are alike."""
    cuts, parts = [], [hand_overs]
    while parts:
        part = parts.pop()
        if part[-1] > part[0] * ALIKE_WITHIN:
            at = max(range(1, len(part)), key=lambda index: part[index] / part[index - 1])
            cuts.append(part[at])
            parts += [part[:at], part[at:]]
    return sorted(cuts)


def _by_hand_over(old: Timings, new: Timings) -> list[tuple[Timings, Timings]]:
    hand_overs = sorted(each.hand_over_ns for each in (*old, *new))
    if not hand_overs[0]:
        return [(old, new)]
    cuts = _cuts(hand_overs)
    return [
        (
            [each for each in old if low <= each.hand_over_ns < high],
            [each for each in new if low <= each.hand_over_ns < high],
        )
        for low, high in zip([0, *cuts], [*cuts, math.inf])
    ]


def _pairs(old: Timings, new: Timings) -> list[tuple[float, float]]:
    """Those of one turn first, and then the rest in their order."""
    before, after = ({each.turn: each.value for each in side} for side in (old, new))
    pairs = [(before.pop(turn), after.pop(turn)) for turn in list(before) if turn in after]
    return pairs + list(zip(before.values(), after.values()))


def _interleaved(old: Timings, new: Timings) -> Match:
    strata = _by_hand_over(old, new)
    alike = [pairs for stratum in strata if (pairs := _pairs(*stratum))]
    count = sum(map(len, alike))
    if count >= max(FEWEST_ALIKE, len(old) / 2):
        return Match(change_in_pairs(alike), True, (count, count), len(strata) > 1)
    # The set itself moves the hand-over, as another binding would, and that counts.
    return Match(change_in_pairs([_pairs(old, new)]), True, (len(old), len(new)))


def _one_after_the_other(old: Timings, new: Timings) -> Match:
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
    strata = _by_hand_over(old, new)
    shared = [(one, other) for one, other in strata if one and other]
    counts = (sum(len(one) for one, _ in shared), sum(len(other) for _, other in shared))
    if len(strata) > 1 and (min(counts) < FEWEST_ALIKE or min(counts) == len(shared)):
        return Match(replace(plain, standard_error=None), False, counts, True, "drift")

    change = change_of("value")
    if all(each.hand_over_ns for each in (*old, *new)):
        machine = change_of("hand_over_ns")
        if machine.verdict in ("slower", "faster"):
            change = replace(change, drift=machine.ratio)
    return Match(change, False, counts, len(strata) > 1 or abs(math.log(change.drift)) > 0.02)


def match(old: Timings, new: Timings) -> Match:
    turns = {each.turn for each in old if each.turn} & {each.turn for each in new}
    if len(turns) < max(2, min(len(old), len(new)) / 2):
        return _one_after_the_other(old, new)
    return _interleaved(*([each for each in side if each.turn in turns] for side in (old, new)))

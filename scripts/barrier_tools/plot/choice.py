"""Which barriers a figure shows, when it cannot show all."""

from collections.abc import Iterable, Sequence

from barrier_tools.files.results import Scene, Series
from barrier_tools.plot import style
from barrier_tools.plot.names import Key
from barrier_tools.reports.answer import ranges_of, wins_in
from barrier_tools.statistics.summary import ResultSet

# With no more lines than this, there is nothing to choose.
FEW = 8


def wanted_first(keys: Iterable[Key], scenes: Sequence[Scene], shows_all: bool = True) -> list[Key]:
    """Returns the keys worth showing, the most wanted first: the baseline, the winner and the
    plug-ins; with only one set also the classics; and then, if the figure `shows_all`, the rest.
    `keys` must have the fastest first. A barrier's sets stay together."""
    keys = list(keys)
    every = list(dict.fromkeys(key.series for key in keys))
    sets = list(dict.fromkeys(key.results for key in keys if key.results))
    references = [
        baseline.case.series
        for results in sets
        for scene in scenes
        if (baseline := results.baseline(scene))
    ]
    references += [series for series in every if series.is_mpi_barrier]
    winners = [series for results in sets for series in _winners(results, scenes)]
    plug_ins = [series for series in every if style.family_of(series) == style.PLUG_INS]
    classics = _fastest_of_each(series for series in every if series.algorithm in style.CLASSICS)
    wanted = references + winners[:1] + _fastest_of_each(plug_ins) + winners + plug_ins
    if len(sets) <= 1:
        wanted += classics
    if shows_all or len(keys) <= FEW:
        wanted += _fastest_of_each(every) + every
    return [key for series in dict.fromkeys(wanted) for key in keys if key.series == series]


def _winners(results: ResultSet, scenes: Sequence[Scene]) -> list[Series]:
    """Returns the winner of each range of scenes, from the last range on. Of a tie, that is the
    first."""
    ranges = ranges_of(wins_in(results, scenes))
    return [wins[-1].cases[labels[0]].case.series for wins, labels in reversed(ranges)]


def _fastest_of_each(barriers: Iterable[Series]) -> list[Series]:
    """Returns the first variant of each algorithm, which is its fastest."""
    by_algorithm: dict[str, Series] = {}
    for series in barriers:
        by_algorithm.setdefault(series.algorithm, series)
    return list(by_algorithm.values())


def whole_barriers(keys: Sequence[Key | None], most: int) -> int:
    """Returns how many of the first `most` keys to keep, so that no barrier lacks some of its
    sets."""
    barriers = [key and key.series for key in keys]
    if most >= len(keys) or barriers.index(barriers[most]) == 0:
        return most
    return barriers.index(barriers[most])

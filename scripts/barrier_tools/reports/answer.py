"""What a user came for: for each range of rank counts, the winner, its gain and its distance from
the core-to-core latency. bench/benchmark/report/answer.cpp says the same of one launch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from barrier_tools.cli import listed, number
from barrier_tools.files.results import Scene
from barrier_tools.statistics.summary import ResultSet, Summary, views_of
from barrier_tools.statistics.winners import Lag, winners_of


@dataclass(frozen=True)
class Win:
    scene: Scene
    # By what each is called at any rank count.
    cases: dict[str, Summary]
    lack_rounds: bool

    @property
    def is_tie(self) -> bool:
        """False if they are all one barrier."""
        return len({each.case.barrier for each in self.cases.values()}) > 1


_STALLED_TIMES = "stalled times show the machine's load, not the barrier"


def _is_stalled(results: ResultSet, scene: Scene) -> bool:
    """A median is proof against stalls in fewer than half of the launches."""
    fastest = results.timed(scene)[0]
    stalled = [launch.warns_of("stalled", fastest.case.name) for launch in results.launches]
    return 2 * sum(stalled) >= len(stalled)


@cache
def win_at(results: ResultSet, scene: Scene) -> Win | None:
    timed = results.timed(scene)
    if not timed or timed[0].oversubscribed or _is_stalled(results, scene):
        return None
    if scene.ranks == 1 and not results.asks_for_one_rank:
        return None
    names = [each.case.series.name for each in timed]

    def label(summary: Summary) -> str:
        series = summary.case.series
        return (series.title or series.name) + f" ({series.wait})" * (names.count(series.name) > 1)

    cases, lack_rounds = winners_of(timed)
    return Win(scene, {label(each): each for each in cases}, lack_rounds) if cases else None


def wins_in(results: ResultSet, scenes: Sequence[Scene]) -> list[Win]:
    return [win for scene in scenes if (win := win_at(results, scene))]


def ranges_of(wins: Sequence[Win]) -> list[tuple[list[Win], list[str]]]:
    """Each run of rank counts that has winners in common, with those."""
    ranges: list[tuple[list[Win], list[str]]] = []
    for win in wins:
        if ranges and (common := [label for label in ranges[-1][1] if label in win.cases]):
            ranges[-1] = ([*ranges[-1][0], win], common)
        else:
            ranges.append(([win], list(win.cases)))
    return ranges


def _describe_range(wins: list[Win], labels: list[str]) -> str:
    text = f"{wins[-1].scene.size_from(wins[0].scene.ranks)}: "
    text += f"a tie of {listed(labels)}" if labels[1:] else labels[0]
    if shared_at := [str(win.scene.ranks) for win in wins if len(win.cases) > len(labels)]:
        text += f" (tied at {listed(shared_at)})"
    if labels[1:] and not any(win.is_tie for win in wins):
        text += " (the very same barrier)"
    elif labels[1:] and wins[-1].lack_rounds:
        text += " (too few rounds to tell)"

    named = wins[-1].cases[labels[0]]
    if wins[1:]:
        text += f"; at {wins[-1].scene.ranks} {'the first' if labels[1:] else 'it'} takes "
    else:
        text += "; the first takes " if labels[1:] else ", "
    text += f"{number(named.median())} ns"
    if (gain := named.median("speedup")) and named.case.baseline != named.case.name:
        text += f", {number(gain)}x as fast as {named.case.baseline_label}"
    if ratio := named.over_core_to_core():
        text += f", {number(ratio)}x the core-to-core latency"
    return text


def is_news(win: Win, usual: Sequence[Win]) -> bool:
    """Whether none of its winners is among the `usual` ones at that rank count."""
    return not any(
        each.scene.ranks == win.scene.ranks and each.cases.keys() & win.cases.keys()
        for each in usual
    )


def _describe_patterns(patterns: list[list[Win]], names_setting: bool) -> Iterator[str]:
    """Of one placement and count of teams. After the first pattern, only other winners are news."""
    first, *others = patterns
    setting = f" ({first[0].scene.placement}, {first[0].scene.pattern})" * names_setting
    for each in ranges_of(first):
        yield f"Fastest at {_describe_range(*each)}{setting}."
    no_news = []
    for wins in others:
        pattern = wins[0].scene.pattern
        runs = [list(run) for news, run in groupby(wins, lambda win: is_news(win, first)) if news]
        for each in (each for run in runs for each in ranges_of(run)):
            yield f"Under {pattern}, another wins at {_describe_range(*each)}."
        if not runs:
            no_news.append(pattern)
    if no_news:
        yield f"Under {listed(no_news)}, no other barrier is shown to be faster."


def _slower_than_allreduce(results: ResultSet) -> Iterator[str]:
    """An allreduce is a barrier and more, so it should never be the faster."""
    clearly = 1.05
    scenes = [win.scene for win in wins_in(results, results.scenes)]
    lags = []
    for scene in scenes:
        timed = {each.case.series.name: each for each in results.timed(scene)}
        if {"mpi-barrier/mpi", "mpi-allreduce/mpi"} <= timed.keys():
            lag = Lag(timed["mpi-barrier/mpi"], timed["mpi-allreduce/mpi"])
            if (lag.least(len(scenes)) or 0) > clearly:
                lags.append((lag.median, scene.size_from(scene.ranks)))
    if lags:
        ratio, size = max(lags)
        yield (
            f"At {size}, MPI_Barrier takes {number(ratio)}x as long as an MPI_Allreduce of one "
            "integer. That is worth reporting to the library's makers."
        )


def _describe_stalls(results: ResultSet) -> Iterator[str]:
    """A line for each pattern that has rank counts without a winner."""
    stalled = [scene for scene in results.scenes if _is_stalled(results, scene)]
    for pattern in sorted({scene.pattern for scene in stalled}):
        counts = sorted({scene.ranks for scene in stalled if scene.pattern == pattern})
        yield f"No winner at {listed(list(map(str, counts)))} ranks ({pattern}): {_STALLED_TIMES}."


def _why_no_winner(results: ResultSet) -> str:
    if not results.scenes:
        return "nothing was timed"
    if any(_is_stalled(results, scene) for scene in results.scenes):
        return _STALLED_TIMES
    if all(each.fault for scene in results.scenes for each in results.timed(scene)):
        return "all that was timed has hung"
    if results.scenes[0].ranks == 1:
        return "one rank waits for nobody; launch two or more"
    return "oversubscribed times show the scheduler, not the barrier"


def answer(results: ResultSet) -> list[str]:
    views = [wins for view in views_of(results.scenes) if (wins := wins_in(results, view))]
    names_setting = len(views) > 1 or any(wins[0].scene.pattern != "back-to-back" for wins in views)
    lines = [
        line
        for _, patterns in groupby(views, lambda wins: wins[0].scene.setting)
        for line in _describe_patterns(list(patterns), names_setting)
    ]
    if not lines:
        return [f"No winner: {_why_no_winner(results)}."]
    return [*lines, *_describe_stalls(results), *_slower_than_allreduce(results)]

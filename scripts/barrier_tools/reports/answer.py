"""The sentences that name the winner for each range of rank counts, with its gain and its distance
from the core-to-core latency."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby

from barrier_tools.cli import listed, number
from barrier_tools.files.results import Scene
from barrier_tools.statistics.summary import ResultSet, Summary, views_of
from barrier_tools.statistics.winners import Lag, winners_of


@dataclass(frozen=True)
class Win:
    """The winners of one scene."""

    scene: Scene
    # The winning cases, by a label that is the same at every rank count.
    cases: dict[str, Summary]
    lack_rounds: bool

    @property
    def is_tie(self) -> bool:
        """Whether different barriers won, and not one barrier under several names."""
        return len({each.case.barrier for each in self.cases.values()}) > 1


_CONDITIONS = {
    "per-call": "When each call is timed by itself",
    "late": "When one rank arrives late",
    "random": "When ranks arrive at random times",
    "work": "When ranks compute between barriers",
    "overlap": "When ranks compute between arriving and waiting",
}
_STALLED_TIMES = "stalled times show the machine's load, not the barrier"


def _is_stalled(results: ResultSet, scene: Scene) -> bool:
    """Whether the fastest case stalled in half of the launches or more. Fewer do not move the
    median."""
    fastest = results.timed(scene)[0]
    stalled = [launch.warns_of("stalled", fastest.case.name) for launch in results.launches]
    return 2 * sum(stalled) >= len(stalled)


def has_a_contest(results: ResultSet, scene: Scene) -> bool:
    """A barrier that had no rival has won nothing, so a figure does not mark it as a winner."""
    return len(results.with_baseline(scene)) > 1


@cache
def win_at(results: ResultSet, scene: Scene) -> Win | None:
    """Returns the scene's winners, or None if its times cannot name any."""
    timed = results.timed(scene)
    if not timed or timed[0].oversubscribed or _is_stalled(results, scene):
        return None
    if scene.ranks == 1 and not results.asks_for_one_rank:
        return None
    names = [each.case.series.name for each in timed]

    def label(summary: Summary) -> str:
        series = summary.case.series
        name = series.title or series.name
        return f"{name} ({series.wait})" if names.count(series.name) > 1 else name

    cases, lack_rounds = winners_of(timed)
    return Win(scene, {label(each): each for each in cases}, lack_rounds) if cases else None


def wins_in(results: ResultSet, scenes: Sequence[Scene]) -> list[Win]:
    return [win for scene in scenes if (win := win_at(results, scene))]


def ranges_of(wins: Sequence[Win]) -> list[tuple[list[Win], list[str]]]:
    """Splits ascending rank counts into ranges that have winners in common, and returns each range
    with the labels of those winners."""
    ranges: list[tuple[list[Win], list[str]]] = []
    for win in wins:
        if ranges and (common := [label for label in ranges[-1][1] if label in win.cases]):
            ranges[-1] = ([*ranges[-1][0], win], common)
        else:
            ranges.append(([win], list(win.cases)))
    return ranges


def _rank_counts(wins: list[Win]) -> str:
    return wins[-1].scene.size_from(wins[0].scene.ranks)


def _describe_winners(wins: list[Win], labels: list[str]) -> str:
    """Names the winners of a range, and gives their figures at its largest rank count."""
    are_several = len(labels) > 1
    text = f"a tie of {listed(labels)}" if are_several else labels[0]
    if shared_at := [str(win.scene.ranks) for win in wins if len(win.cases) > len(labels)]:
        text += f" (tied at {listed(shared_at)})"
    if are_several and not any(win.is_tie for win in wins):
        text += " (the very same barrier)"
    elif are_several and wins[-1].lack_rounds:
        text += " (too few rounds to tell)"

    named = wins[-1].cases[labels[0]]
    if len(wins) > 1:
        text += f"; at {wins[-1].scene.ranks} {'the first' if are_several else 'it'} takes "
    else:
        text += "; the first takes " if are_several else ", "
    text += f"{number(named.median())} ns"
    if (gain := named.median("speedup")) and named.case.baseline != named.case.name:
        text += f", {number(gain)}x as fast as {named.case.baseline_label}"
    if ratio := named.over_core_to_core():
        text += f", {number(ratio)}x the core-to-core latency"
    return text


def has_other_winners(win: Win, usual: Sequence[Win]) -> bool:
    """Whether none of the winners of `win` is among the `usual` winners at that rank count."""
    return not any(
        each.scene.ranks == win.scene.ranks and each.cases.keys() & win.cases.keys()
        for each in usual
    )


def _condition(pattern: str) -> str:
    """Returns the words that open a sentence about `pattern`."""
    name, _, parameters = pattern.partition(":")
    words = _CONDITIONS.get(name, f"With the pattern {name}")
    return f"{words} ({parameters})" if parameters else words


def _describe_patterns(patterns: list[list[Win]], names_setting: bool) -> Iterator[str]:
    """Yields the winners for one placement and count of teams. After the first pattern, only
    winners that differ from the first pattern's are named."""
    first, *others = patterns
    setting = f" ({first[0].scene.placement}, {first[0].scene.pattern})" if names_setting else ""
    for span, labels in ranges_of(first):
        yield f"Fastest at {_rank_counts(span)}: {_describe_winners(span, labels)}{setting}."
    same_winners = []
    for wins in others:
        pattern = wins[0].scene.pattern
        runs = [
            list(run)
            for differs, run in groupby(wins, lambda win: has_other_winners(win, first))
            if differs
        ]
        for span, labels in chain.from_iterable(map(ranges_of, runs)):
            yield (
                f"{_condition(pattern)}, the fastest at {_rank_counts(span)} is "
                f"{_describe_winners(span, labels)}."
            )
        if not runs:
            same_winners.append(pattern)
    if same_winners:
        yield f"With --pattern {listed(same_winners)}, no other barrier is shown to be faster."


def _slower_than_allreduce(results: ResultSet) -> Iterator[str]:
    """Yields a sentence if MPI_Barrier is clearly slower than an allreduce, which does a barrier's
    work and more."""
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
    """Yields a line for each pattern that has rank counts without a winner."""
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
    """The sentences that say which barrier is fastest, and where."""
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

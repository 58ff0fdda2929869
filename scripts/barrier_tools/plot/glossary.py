"""The words of a report that a newcomer may not know."""

from barrier_tools.statistics.summary import ResultSet

_MEANINGS = {
    "tuned": "Our barrier that races several algorithms on this machine, and runs the fastest.",
    "shm": "The ranks signal each other through shared memory.",
    "mpi": "The ranks signal each other by MPI messages.",
    "rma": "The ranks signal each other by one-sided MPI.",
    "threads": "Threads of one process stand in for the ranks.",
    "compact": "Ranks are pinned to neighbouring cores, so they share as many caches as they can.",
    "spread": "Ranks are pinned to cores as far apart as the machine allows.",
    "smt": "Ranks fill both hardware threads of a core before the next core.",
    "launcher": "Ranks stay where the launcher has bound them.",
    "back-to-back": "One barrier follows the other, with nothing between them.",
    "per-call": "Barriers follow each other, and each call is timed by itself.",
    "late": "One rank arrives late. The time runs from its arrival until the last rank leaves.",
    "random": "All arrive at random times. The time runs from the last arrival to the last exit.",
    "work": "Each rank computes between barriers.",
    "overlap": "Each rank computes between arriving at a barrier and waiting for it.",
}
_ALWAYS = {
    "core-to-core latency": "The time for a write on one core to be seen on another. No barrier "
    "can be much faster.",
    "speed-up": "The baseline's time over the barrier's, in the same round of one launch.",
    "launch": "One run of the benchmark under mpiexec.",
}


def glossary(sets: list[ResultSet]) -> dict[str, str]:
    """The meanings of those terms that these results use."""
    used = {
        word
        for results in sets
        for scene, cases in results.by_scene.items()
        for series in cases
        for word in (
            series.algorithm,
            series.transport,
            scene.placement,
            scene.pattern.split(":")[0],
        )
    }
    return {word: text for word, text in _MEANINGS.items() if word in used} | (
        _ALWAYS if used else {}
    )

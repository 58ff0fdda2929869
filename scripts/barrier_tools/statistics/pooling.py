"""Which launches ran the same, so that their figures may be pooled."""

from collections.abc import Iterable, Sequence

from barrier_tools.cli import note
from barrier_tools.files import environment
from barrier_tools.files.identity import Difference, differences
from barrier_tools.files.results import Launch


def launch_differences(old: Launch, new: Launch) -> list[Difference]:
    """Of a launch from before 0.3.0, only the MPI library and the machine are known."""
    if old.identity and new.identity:
        return differences(old.identity, new.identity)
    before, after = environment.platform(old), environment.platform(new)
    return [Difference("the platform", before, after)] if before != after else []


def copies_among(launches: Iterable[Launch]) -> list[tuple[Launch, Launch]]:
    """Each launch whose file repeats an earlier one's, after that one."""
    first: dict[str, Launch] = {}
    return [
        (first[launch.fingerprint], launch)
        for launch in launches
        if launch.fingerprint and first.setdefault(launch.fingerprint, launch) is not launch
    ]


def kinds_of(launches: Sequence[Launch]) -> list[list[Launch]]:
    """Parts them into those that ran the same. A launch that is there twice counts once, and what a
    failed launch found stays with the others, whatever it ran."""
    copies = copies_among(each for each in launches if not each.only_faults)
    for original, copy in copies:
        note(f"warning: '{copy.path}' is left out, being a copy of '{original.path}'")
    kinds: list[list[Launch]] = []
    # For each kind, one launch of each identity that it has.
    examples: list[dict[object, Launch]] = []
    for launch in sorted(launches, key=lambda each: each.only_faults):
        if any(launch is copy for _, copy in copies):
            continue
        fitting = (
            at
            for at, others in enumerate(examples)
            if not any(launch_differences(other, launch) for other in others.values())
        )
        at = next(fitting, 0 if launch.only_faults else len(kinds))
        if at == len(kinds):
            kinds.append([])
            examples.append({})
        kinds[at].append(launch)
        if not launch.only_faults:
            examples[at].setdefault(launch.identity, launch)
    return kinds


def what_parts(one: Sequence[Launch], other: Sequence[Launch]) -> list[Difference]:
    """Why two kinds are not one."""
    return next(filter(None, (launch_differences(old, new) for old in one for new in other)), [])

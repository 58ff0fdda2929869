"""Finds the launches that ran the same code with the same settings, so that their figures may be
pooled."""

from collections.abc import Iterable, Sequence

from barrier_tools.cli import note
from barrier_tools.files import environment
from barrier_tools.files.identity import Difference, differences
from barrier_tools.files.results import Launch


def launch_differences(old: Launch, new: Launch) -> list[Difference]:
    """Lists how two launches differ. For a launch from before 0.3.0, only the MPI library and the
    machine are known."""
    if old.identity and new.identity:
        return differences(old.identity, new.identity)
    before, after = environment.platform(old), environment.platform(new)
    return [Difference("the platform", before, after)] if before != after else []


def copies_among(launches: Iterable[Launch]) -> list[tuple[Launch, Launch]]:
    """Returns a pair of the original and the copy for each launch whose file repeats an earlier
    one."""
    first: dict[str, Launch] = {}
    return [
        (first[launch.fingerprint], launch)
        for launch in launches
        if launch.fingerprint and first.setdefault(launch.fingerprint, launch) is not launch
    ]


def group_by_identity(launches: Sequence[Launch]) -> list[list[Launch]]:
    """Groups the launches that ran the same. A copy of a launch is left out. A failed launch that
    fits no group joins the first, so that the fault it found is not lost."""
    copies = copies_among(each for each in launches if not each.only_faults)
    for original, copy in copies:
        note(f"warning: '{copy.path}' is left out, being a copy of '{original.path}'")
    groups: list[list[Launch]] = []
    # For each group, one launch of each identity that it has.
    examples: list[dict[object, Launch]] = []
    for launch in sorted(launches, key=lambda each: each.only_faults):
        if any(launch is copy for _, copy in copies):
            continue
        fitting = (
            index
            for index, others in enumerate(examples)
            if not any(launch_differences(other, launch) for other in others.values())
        )
        index = next(fitting, 0 if launch.only_faults else len(groups))
        if index == len(groups):
            groups.append([])
            examples.append({})
        groups[index].append(launch)
        if not launch.only_faults:
            examples[index].setdefault(launch.identity, launch)
    return groups


def differences_between(one: Sequence[Launch], other: Sequence[Launch]) -> list[Difference]:
    """Lists the differences that keep two groups of launches apart."""
    return next(filter(None, (launch_differences(old, new) for old in one for new in other)), [])

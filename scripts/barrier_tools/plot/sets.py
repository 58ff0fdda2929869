"""Gathers launches into the sets that figures compare."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from barrier_tools.cli import UserError, note, printable
from barrier_tools.files import environment
from barrier_tools.files.identity import in_a_sentence
from barrier_tools.files.results import Launch
from barrier_tools.statistics.hosts import Hosts
from barrier_tools.statistics.pooling import differences_between, group_by_identity
from barrier_tools.statistics.summary import ResultSet

MOST_SETS = 12
# More folders than this, each of another host, are a survey of hosts and no comparison.
_MOST_HOSTS_AS_SETS = 6


class _Group(NamedTuple):
    """The launches that will become one set."""

    folder: Path | None
    label: str
    launches: list[Launch]

    @property
    def names(self) -> list[str]:
        """The names that the group could have, from the shortest to one that no other group has."""
        short, long = self.label, self.label
        if self.folder:
            label = "" if self.label in ("", self.folder.name) else f" ({self.label})"
            short, long = self.folder.name + label, f"{self.folder}{label}"
        first = self.launches[0]
        platform = environment.platform(first)
        marks = [platform, first.path.name, str(first.path)]
        return [short, long, *(f"{name} ({mark})" for mark in marks for name in (short, long))]


def _by_platform(groups: list[list[Launch]]) -> dict[str, list[Launch]]:
    """Pools the groups by platform, if each group is another host's. Otherwise the result is
    empty."""
    hosts = [{launch.host for launch in group if not launch.crash} for group in groups]
    if any(len(each) > 1 for each in hosts) or len(set().union(*hosts) - {""}) < len(groups):
        return {}
    pooled: dict[str, list[Launch]] = defaultdict(list)
    for group in groups:
        pooled[environment.platform(group[0])] += group
    return pooled


def _groups(folder: Path | None, label: str, launches: list[Launch]) -> list[_Group]:
    """Splits launches that did not run the same thing, and labels each part by what differs."""
    first, *others = group_by_identity(launches)
    groups = [_Group(folder, label, first)]
    for other in others:
        found = differences_between(first, other)
        note(
            f"'{other[0].path}' is not pooled with '{first[0].path}', since it ran something "
            f"else ({in_a_sentence(found)})"
        )
        groups.append(_Group(folder, label, other))
    return groups


def gather_sets(launches: list[Launch]) -> list[tuple[str, list[Launch]]]:
    """Returns each set's name and launches. A set is a label, or else a folder."""
    places: dict[tuple[Path | None, str], list[Launch]] = defaultdict(list)
    # A crashed launch has left no label, and goes with its neighbours.
    place_in: dict[Path, tuple[Path | None, str]] = {}
    for launch in launches:
        folder = launch.path.resolve().parent
        place = (None if launch.label and not launch.set_name else folder, launch.label)
        place_in.setdefault(folder, place)
        places[place_in[folder] if launch.crash else place].append(launch)
    groups = [group for place, each in places.items() for group in _groups(*place, each)]
    if len(groups) > _MOST_HOSTS_AS_SETS and (
        pooled := _by_platform([each.launches for each in groups])
    ):
        groups = [group for each in pooled.values() for group in _groups(None, "all hosts", each)]
    if len(groups) > MOST_SETS:
        raise UserError(f"that makes {len(groups)} sets, and at most {MOST_SETS} fit one figure")

    def name(group: _Group) -> str:
        others = [other.names for other in groups if other is not group]
        unique = (own for own, *rest in zip(group.names, *others) if own not in rest)
        return printable(next(unique, group.names[-1]))

    return [(name(each), each.launches) for each in groups]


def gather_hosts(sets: list[ResultSet]) -> list[Hosts]:
    """Returns the groups of hosts that can be compared: those within one set, or those that have a
    set each."""
    pooled = _by_platform([each.launches for each in sets])
    host_groups = [Hosts(platform or "all sets", each) for platform, each in pooled.items()]
    return [hosts for hosts in host_groups or [each.hosts for each in sets] if len(hosts.names) > 1]

"""Which launches are pooled."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from barrier_tools import environment
from barrier_tools.cli import UserError, printable
from barrier_tools.hosts import Hosts
from barrier_tools.plot.selection import Selection
from barrier_tools.results import Launch
from barrier_tools.summary import ResultSet

MOST_SETS = 6


class _Key(NamedTuple):
    folder: Path | None
    label: str
    platform: str

    @property
    def names(self) -> list[str]:
        """From the shortest to the one that tells it from any other."""
        short, long = self.label, self.label
        if self.folder:
            label = f" ({self.label})" * (self.label not in ("", self.folder.name))
            short, long = self.folder.name + label, f"{self.folder}{label}"
        return [short, long, f"{short} ({self.platform})", f"{long} ({self.platform})"]


def _by_platform(groups: list[list[Launch]]) -> dict[str, list[Launch]]:
    """Nothing unless each group is one host's, and no two are the same host's."""
    hosts = [{launch.host for launch in group} for group in groups]
    if any(len(each) > 1 for each in hosts) or len(set().union(*hosts) - {""}) < len(groups):
        return {}
    pooled: dict[str, list[Launch]] = defaultdict(list)
    for group in groups:
        pooled[environment.platform(group[0])] += group
    return pooled


def gather_sets(launches: list[Launch], selection: Selection) -> list[ResultSet]:
    groups: dict[_Key, list[Launch]] = defaultdict(list)
    for launch in launches:
        folder = None if launch.label and not launch.set_name else launch.path.resolve().parent
        groups[_Key(folder, launch.label, environment.platform(launch))].append(launch)
    if len(groups) > MOST_SETS and (pooled := _by_platform(list(groups.values()))):
        groups = {_Key(None, "all hosts", platform): each for platform, each in pooled.items()}
    if len(groups) > MOST_SETS:
        raise UserError(f"that makes {len(groups)} sets, and at most {MOST_SETS} fit side by side")

    def name(key: _Key) -> str:
        others = [other.names for other in groups if other != key]
        unique = (own for own, *rest in zip(key.names, *others) if own not in rest)
        return printable(next(unique, key.names[-1]))

    return [
        ResultSet(name(key), members, selection.takes, selection.asks_for_one_rank)
        for key, members in groups.items()
    ]


def gather_hosts(sets: list[ResultSet]) -> list[Hosts]:
    """Those that can be held against each other: within a set, or with a set for each."""
    pooled = _by_platform([each.launches for each in sets])
    fleets = [Hosts(platform or "all sets", each) for platform, each in pooled.items()]
    return [hosts for hosts in fleets or [each.hosts for each in sets] if len(hosts.names) > 1]

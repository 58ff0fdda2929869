"""How the hosts of some launches compare, so that the one bad node is found."""

import math
import statistics
from collections import defaultdict
from functools import cached_property

from barrier_tools.cli import listed
from barrier_tools.files.results import Launch

# A host stands out if it is both this many times as slow as the median host, and further from it
# than this many of the hosts' median deviations, which is four sigmas of a normal spread.
LEAST_SLOWNESS = 1.5
LEAST_DEVIATIONS = 6


class Hosts:
    """Compares the hosts on which one set's launches ran."""

    def __init__(self, label: str, launches: list[Launch]) -> None:
        self.label = label
        self.launches = launches
        self.names = sorted({launch.host for launch in launches if launch.host})

    def _typical_ns(self) -> dict[str, float]:
        """Each case's median over hosts, in which a host counts once however often it ran."""
        times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for launch in self.launches:
            for case in launch.cases:
                if launch.host and case.figures.get("median_ns"):
                    times[case.name][launch.host].append(case.figures["median_ns"])
        return {
            name: statistics.median(statistics.median(each) for each in by_host.values())
            for name, by_host in times.items()
            if len(by_host) > 1
        }

    @cached_property
    def slowness(self) -> dict[str, dict[str, list[float]]]:
        """For each transport and host, a list with one figure for each launch: its times over the
        median host's, as a geometric mean over cases. Transports are kept apart, since a node may
        be bad at only one."""
        typical_ns = self._typical_ns()
        found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for launch in self.launches:
            ratios = defaultdict(list)
            for case in launch.cases:
                if launch.host and case.name in typical_ns and case.figures.get("median_ns"):
                    ratio = case.figures["median_ns"] / typical_ns[case.name]
                    ratios[case.series.transport].append(ratio)
            for transport, each in ratios.items():
                found[transport][launch.host].append(statistics.geometric_mean(each))
        return found

    @cached_property
    def standing_out(self) -> dict[str, dict[str, float]]:
        """The hosts that stand out, each with its slowness by transport. The worst host comes
        first."""
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for transport, by_host in self.slowness.items():
            medians = {host: statistics.median(each) for host, each in by_host.items()}
            deviation = statistics.median(abs(math.log(each)) for each in medians.values())
            for host, ratio in medians.items():
                if ratio >= LEAST_SLOWNESS and math.log(ratio) > LEAST_DEVIATIONS * deviation:
                    found[host][transport] = ratio
        return dict(sorted(found.items(), key=lambda item: -max(item[1].values())))

    def answer(self) -> str:
        """The sentence on which hosts stand out."""
        if len(self.names) < 3:
            return f"They are {listed(self.names)}; it takes three for one to stand out."
        if not self.standing_out:
            return f"No host stands out among the {len(self.names)}."
        hosts = []
        for host, ratios in self.standing_out.items():
            times = ", ".join(f"{ratio:.1f}x over {over}" for over, ratio in ratios.items())
            if sum(launch.host == host for launch in self.launches) == 1:
                times += "; one launch, so repeat it"
            hosts.append(f"{host} ({times})")
        verb = "stands" if len(hosts) == 1 else "stand"
        return (
            f"Among {len(self.names)} hosts, {listed(hosts)} {verb} out as slower than the median."
        )

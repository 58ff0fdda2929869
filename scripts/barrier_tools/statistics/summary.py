"""Figures across launches. The launch is the unit, since launches differ more than rounds do."""

import math
import statistics
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from barrier_tools.cli import counted, listed
from barrier_tools.files.asked import Asked
from barrier_tools.files.records import field as read_field
from barrier_tools.files.results import Case, Launch, Scene, Series
from barrier_tools.statistics.estimates import (
    FEWEST_FOR_INTERVAL,
    Estimate,
    estimate_median,
    paired_ratios,
)
from barrier_tools.statistics.hosts import Hosts


@dataclass(frozen=True, eq=False)
class Summary:
    """One case, in each launch that has it."""

    cases: list[Case] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)

    @property
    def case(self) -> Case:
        return self.cases[0]

    @property
    def label(self) -> str:
        return self.case.series.label + (f" [{self.fault.status}]" if self.fault else "")

    @cached_property
    def oversubscribed(self) -> bool:
        return any(case.oversubscribed for case in self.cases)

    @cached_property
    def fault(self) -> Case | None:
        """The case in a launch in which it was faulty, if any. A wrong case goes before a hung
        one."""
        faults = [case for case in self.cases if case.faulty]
        return min(faults, key=lambda case: case.status != "wrong") if faults else None

    def share_that_was(self, status: str) -> float:
        return sum(case.status == status for case in self.cases) / len(self.cases)

    @property
    def skipped(self) -> Case | None:
        """The case in a finished launch that skipped it, if any."""
        pairs = zip(self.cases, self.launches)
        return next(
            (case for case, launch in pairs if case.status == "skipped" and launch.complete), None
        )

    @cached_property
    def timed(self) -> dict[Path, Case]:
        """The case in each launch that timed it. A barrier that was wrong in any launch has no
        figures."""
        if self.fault and self.fault.status == "wrong":
            return {}
        pairs = zip(self.launches, self.cases)
        return {launch.path: case for launch, case in pairs if case.figures.get(case.measure.key)}

    @cached_property
    def troubles(self) -> list[str]:
        """The reasons, from any launch, why the case's times may not be the barrier's own."""
        found = [
            code
            for code in ("oversubscribed", "preempted", "stalled")
            if any(launch.warns_of(code, self.case.name) for launch in self.launches)
            or (code == "oversubscribed" and self.oversubscribed)
        ]
        if any(not (launch.complete or launch.only_faults) for launch in self.launches):
            found.append("cut short")
        return found

    @property
    def has_noise_in_it(self) -> bool:
        """Whether the case was too slow to escape the node's noise, in half of its launches or
        more."""
        return 2 * sum(not case.escapes_noise for case in self.cases) >= len(self.cases)

    def values(self, figure: str = "") -> list[float]:
        """Returns a figure's value in each launch. The default is the figure that the case is
        judged by."""
        figure = figure or self.case.measure.key
        return [case.figures[figure] for case in self.timed.values() if figure in case.figures]

    def estimate(self, figure: str = "median_ns") -> Estimate | None:
        """Returns the median over launches and its interval. A lone launch has the interval of its
        rounds."""
        values = self.values(figure)
        if len(self.timed) == 1 and values:
            return Estimate(values[0], next(iter(self.timed.values())).intervals.get(figure))
        return estimate_median(values) if values else None

    def median(self, figure: str = "") -> float | None:
        values = self.values(figure)
        return statistics.median(values) if values else None

    def over_core_to_core(self) -> float | None:
        """Returns the case's time over the core-to-core latency, unless the pattern adds work to
        the time."""
        ratios = [
            statistics.median(
                paired_ratios(case.rounds_ns, case.core_to_core_by_round)
                or [case.figures["median_ns"] / case.figures["handover_ns"]]
            )
            for case in self.timed.values()
            if case.figures.get("handover_ns") and not case.scene.has_work
        ]
        return statistics.median(ratios) if ratios else None


class ResultSet:
    """Launches of one machine and MPI library. Only the `chosen` cases are ranked."""

    def __init__(
        self,
        label: str,
        launches: list[Launch],
        chosen: Callable[[Case], bool] = lambda _: True,
        asks_for_one_rank: bool = False,
    ) -> None:
        self.label = label
        self.launches = [launch for launch in launches if not launch.only_faults] or launches
        self.asks_for_one_rank = asks_for_one_rank
        self.failed_tries = [launch for launch in launches if launch.only_faults]
        self.crashes = [launch for launch in launches if launch.crash]
        self._with_faults = launches
        self._chosen = chosen

    @cached_property
    def by_name(self) -> dict[str, Summary]:
        summaries: dict[str, Summary] = defaultdict(Summary)
        for launch in sorted(self._with_faults, key=lambda launch: launch.only_faults):
            for case in launch.cases:
                summaries[case.name].cases.append(case)
                summaries[case.name].launches.append(launch)
        return dict(summaries)

    @cached_property
    def hosts(self) -> Hosts:
        return Hosts(self.label, self.launches)

    @cached_property
    def by_scene(self) -> dict[Scene, dict[Series, Summary]]:
        """The chosen cases of each scene. The fastest comes first, and those without a time last.
        Cases that run the very same barrier stand together."""
        scenes: dict[Scene, list[Summary]] = defaultdict(list)
        places: dict[str, tuple[float, int]] = {}
        for summary in self.by_name.values():
            if self._chosen(summary.case):
                scenes[summary.case.scene].append(summary)
                if ns := summary.median():
                    places.setdefault(summary.case.barrier, (ns, len(places)))

        def place(summary: Summary) -> tuple[float, int]:
            return places[summary.case.barrier] if summary.timed else (math.inf, 0)

        return {
            scene: {each.case.series: each for each in sorted(summaries, key=place)}
            for scene, summaries in scenes.items()
        }

    def timed(self, scene: Scene) -> list[Summary]:
        return [each for each in self.by_scene.get(scene, {}).values() if each.timed]

    @cached_property
    def scenes(self) -> list[Scene]:
        """The scenes that have a time. One rank waits for nobody, so it counts only if there is no
        other."""
        timed = [scene for scene in self.by_scene if self.timed(scene)]
        return [scene for scene in timed if scene.ranks > 1 or self.asks_for_one_rank] or timed

    def baseline(self, scene: Scene) -> Summary | None:
        """Returns the scene's baseline if that has a time, whether the user chose it or not."""
        found = (self.by_name.get(each.case.baseline) for each in self.timed(scene))
        return next((each for each in found if each and each.timed), None)

    def with_baseline(self, scene: Scene) -> list[Summary]:
        """The timed cases and their baseline, which is a reference even if it was not chosen."""
        timed, baseline = self.timed(scene), self.baseline(scene)
        if baseline and baseline not in timed:
            insort(timed, baseline, key=lambda each: each.median() or 0)
        return timed

    def core_to_core_ns(self, scene: Scene) -> float | None:
        timed = self.timed(scene)
        return timed[0].median("handover_ns") if timed else None

    def noise_share(self, scene: Scene) -> float | None:
        timed = self.timed(scene)
        return timed[0].median("noise_share") if timed else None

    def left_out(self) -> list[str]:
        """Returns a sentence for each sweep whose budget left something out of these launches."""
        lines = []
        for folder in dict.fromkeys(launch.path.parent for launch in self.launches):
            launches = [
                each
                for each in self.launches
                if each.path.parent == folder and each.complete and not each.findings
            ]
            if launches and (asked := Asked.of(folder)):
                rounds = [read_field(each.environment, "rounds", int, 0) for each in launches]
                counts = [{case.scene.ranks for case in each.cases} for each in launches]
                lines.append(asked.left_out(rounds, counts))
        return list(filter(None, dict.fromkeys(lines)))

    def captions(self) -> list[str]:
        """Returns what a reader should know about the figures, without its being a reason to doubt
        them."""
        lines = self.left_out()
        shares = {
            scene: share for scene in self.scenes if (share := self.noise_share(scene)) is not None
        }
        if shares:
            scene = max(shares, key=shares.__getitem__)
            lines.append(
                f"Noise took {shares[scene]:.1%} of the time at {scene.size}; the figures leave it "
                "out."
            )
        noisy = {
            each.label
            for scene in self.scenes
            for each in self.timed(scene)
            if each.has_noise_in_it
        }
        if noisy:
            lines.append(f"Too slow to escape it at some rank counts: {listed(sorted(noisy))}.")
        patterns = {
            scene.pattern.partition(":")[0] for scene in self.scenes if scene.times_single_calls
        }
        if patterns:
            lines.append(
                f"Under {listed(sorted(patterns))}, a time includes one read of the clock."
            )
        return lines

    @property
    def interval_meaning(self) -> str:
        count = sum(not launch.only_faults for launch in self.launches)
        if count == 0:
            return "no launch has finished"
        if count == 1:
            return "one launch; 95% intervals speak for that launch only"
        if count < FEWEST_FOR_INTERVAL:
            return f"median of {count} launches, too few for an interval"
        return f"median of {count} launches, with 95% intervals"

    def findings(self) -> list[str]:
        """Launches that crashed, and each case that was wrong or hung in any launch."""
        lines = []
        if self.crashes:
            logs = listed([launch.path.name for launch in self.crashes], 3)
            count = counted(len(self.crashes), "launch", "launches")
            lines.append(f"{count} crashed or failed (see {logs}): {self.crashes[0].crash}")
        for summary in self.by_name.values():
            if case := summary.fault:
                faulty = [
                    launch for each, launch in zip(summary.cases, summary.launches) if each.faulty
                ]
                where = listed([launch.path.name for launch in faulty], 3)
                if len(self.hosts.names) > 1:
                    where += f" on {listed(sorted({launch.host for launch in faulty}))}"
                verb = "failed" if case.status == "failed" else f"was {case.status}"
                lines.append(f"{case.name} {verb} in {where}: {case.reason}")
        return lines

    def warnings(self) -> list[str]:
        counts = Counter(code for launch in self.launches for code in launch.warnings)
        messages = {
            code: each.message for launch in self.launches for code, each in launch.warnings.items()
        }
        lines = [
            f"{code} ({count} of {counted(len(self.launches), 'launch', 'launches')}): "
            + messages[code]
            for code, count in counts.items()
        ]
        lines += [
            f"{launch.path.name} was cut short"
            for launch in self.launches
            if not (launch.complete or launch.only_faults)
        ]
        if len(self.hosts.names) > 1:
            lines.append(
                f"the launches of {len(self.hosts.names)} hosts are pooled. {self.hosts.answer()}"
            )
        return lines


def views_of(scenes: Iterable[Scene]) -> list[list[Scene]]:
    """Groups scenes into views. A view is one count of teams, placement and pattern, at ascending
    rank counts. The views of one setting stand together, and back to back comes first."""
    settings: dict[str, dict[str, set[Scene]]] = defaultdict(lambda: {"back-to-back": set()})
    for scene in scenes:
        settings[scene.setting].setdefault(scene.pattern, set()).add(scene)
    return [sorted(view) for patterns in settings.values() for view in patterns.values() if view]


def headline_scene(sets: Sequence[ResultSet], scenes: Iterable[Scene]) -> Scene:
    """Chooses the scene to show if only one is shown: the first with the most ranks, among those
    that most sets timed without oversubscribing."""

    def merit(scene: Scene) -> tuple[int, int]:
        timed = [each.timed(scene) for each in sets]
        return sum(bool(cases) and not cases[0].oversubscribed for cases in timed), scene.ranks

    return max(scenes, key=merit)

"""Which figures the data call for, and which of them say enough to be drawn."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from barrier_tools.cli import listed
from barrier_tools.files import environment
from barrier_tools.files.predictions import Prediction, PredictionFile
from barrier_tools.files.results import Scene
from barrier_tools.plot import knobs, model, rows, scaling, sites, style
from barrier_tools.plot.by_host import by_host
from barrier_tools.plot.heat_map import heat_map
from barrier_tools.plot.patterns import patterns, time_unit
from barrier_tools.plot.program import program_launches
from barrier_tools.plot.report import Report
from barrier_tools.plot.sheet import Paper, Sheet
from barrier_tools.reports.answer import has_other_winners, wins_in
from barrier_tools.statistics.summary import ResultSet, Summary, headline_scene

# The most figures of timed runs. A reader takes in no more, and each takes time to draw.
MOST_FIGURES = 24
MOST_TIMELINES = 8


@dataclass(frozen=True)
class Chart:
    """One figure of a report, before it is drawn."""

    section: str
    name: str
    title: str
    about: str
    draw: Callable[[Sheet], None]
    # The cases in the figure. If any was oversubscribed or stalled, the figure says so.
    shown: Iterable[Summary] = ()
    notes: Iterable[str] = ()
    # Among charts that have the same topic, only the first is drawn.
    topic: object = None

    def drawn_on(self, paper: Paper) -> Sheet:
        sheet = Sheet(paper, self.title, self.about)
        sheet.caution(self.shown)
        for note in self.notes:
            sheet.note(note)
        self.draw(sheet)
        return sheet


def _about(sets: list[ResultSet], setting: str) -> str:
    """Returns a figure's subtitle: the machine, library and method, as far as all sets share
    them."""
    launches = [each.launches[0] for each in sets]
    machines = {str(each.environment.get("cpu", "")) for each in launches}
    libraries = {environment.library(each) for each in launches}
    where = ", ".join(
        filter(None, (min(texts) for texts in (machines, libraries) if len(texts) == 1))
    )
    if len(sets) == 1 and launches[0].label:
        where = style.wrapped(launches[0].label, 100, 1)
    methods = dict.fromkeys(re.split("[,;]", each.interval_meaning)[0] for each in sets)
    return "; ".join(filter(None, [where, setting, " or ".join(methods)]))


def _topic(what: str, scene: Scene) -> object:
    """Returns a chart's topic. Patterns that differ only in their parameters have the same."""
    return what, scene.setting, scene.pattern.partition(":")[0]


class _View:
    """The figures of one count of teams, placement and pattern."""

    def __init__(self, report: Report, scenes: list[Scene]) -> None:
        self.report, self.scenes = report, scenes
        self.sets = [each for each in report.sets if any(scene in each.scenes for scene in scenes)]
        self.scene = headline_scene(self.sets, scenes)
        self.setting = f"{self.scene.setting}, {self.scene.pattern}"
        self.suffix = "" if scenes is report.views[0] else f"-{self.setting}"

    def cases(self, scenes: Iterable[Scene]) -> list[Summary]:
        return [case for scene in scenes for each in self.sets for case in each.timed(scene)]

    def _rows(self, section: str, name: str, kind: rows.RowKind, sets: list[ResultSet]) -> Chart:
        """A chart with a row for each case of this scene."""
        scene = self.scene
        draw = partial(rows.draw_rows, sets=sets, scene=scene, kind=kind, unit=time_unit(scene))
        title, about = f"{section} at {scene.size}", _about(sets, self.setting)
        shown = self.cases([scene])
        return Chart(
            section, name + self.suffix, title, about, draw, shown, topic=_topic(name, scene)
        )

    def ranking(self) -> Chart:
        sets = [each for each in self.sets if each.timed(self.scene)]
        return self._rows(
            "Ranking", "ranking", rows.COMPARISON if len(sets) > 1 else rows.RANKING, sets
        )

    def tails(self) -> Iterator[Chart]:
        """The chart of percentiles, if any set timed single calls."""
        sets = [
            each
            for each in self.sets
            if any(summary.values("p50_ns") for summary in each.timed(self.scene))
        ]
        if sets:
            yield self._rows("Tails", "tails", rows.TAILS, sets)

    def launches(self) -> Iterator[Chart]:
        if sets := [
            each for each in self.sets if each.timed(self.scene) and len(each.launches) > 1
        ]:
            yield self._rows("Launch by launch", "launches", rows.LAUNCHES, sets)

    def scaling(self) -> Iterator[Chart]:
        """The chart of time against the rank count, if there are several counts or predictions."""
        files = self.report.predictions
        if len(self.scenes) > 1 or any(
            scaling.continuing(results, self.scenes, files) for results in self.sets
        ):
            draw = partial(
                scaling.scaling,
                sets=self.sets,
                view=self.scenes,
                files=files,
                unit=time_unit(self.scene),
                shows_all=self.report.selection.names_barriers,
            )
            about, shown = _about(self.sets, self.setting), self.cases(self.scenes)
            name = "scaling" + self.suffix
            topic = _topic("scaling", self.scene)
            yield Chart("Scaling", name, "Time against ranks", about, draw, shown, topic=topic)

    def catalogue(self) -> Iterator[Chart]:
        """Yields the catalogue of the first set that has one, and no other, since each is as large
        as all other figures together."""
        if len(self.scenes) == 1:
            return
        for results in self.sets:
            if scaling.families(results, self.scenes):
                unit = time_unit(self.scene)
                draw = partial(scaling.catalogue, results=results, view=self.scenes, unit=unit)
                title = "The whole catalogue"
                if len(self.sets) > 1:
                    title += f": {results.label}"
                shown = [each for scene in self.scenes for each in results.timed(scene)]
                about = _about([results], self.setting)
                yield Chart("The whole catalogue", "catalogue", title, about, draw, shown)
                return

    def lead(self) -> Chart:
        """Returns the figure that stands for this view if it gets only one."""
        return next(self.scaling(), self.ranking())

    def differs_from(self, usual: "_View") -> bool:
        """Whether this view has another placement than `usual`, or other winners."""
        return self.scene.setting != usual.scene.setting or any(
            has_other_winners(win, wins_in(results, usual.scenes))
            for results in self.sets
            for win in wins_in(results, self.scenes)
        )


def _patterns(report: Report, views: list[_View]) -> Iterator[Chart]:
    """Yields the figure that compares the patterns of `views`, which share a placement and
    teams."""
    ranks = views[0].scene.ranks
    scenes = [scene for view in views for scene in view.scenes if scene.ranks == ranks]
    if len(scenes) > 1 or scenes[0].has_work:
        sets = [each for each in report.sets if any(map(each.timed, scenes))]
        shown = [case for each in sets for scene in scenes for case in each.timed(scene)]
        draw = partial(
            patterns, sets=sets, scenes=scenes, shows_all=report.selection.names_barriers
        )
        title, about = f"Arrival patterns at {scenes[0].size}", _about(sets, scenes[0].setting)
        name = f"patterns-{scenes[0].setting}" if views[0].suffix else "patterns"
        yield Chart("Arrival patterns", name, title, about, draw, shown)


def _knobs(sets: list[ResultSet]) -> Iterator[Chart]:
    """Yields the figures of time against a parameter, and against the CPU that a wait uses."""
    for section, varied, draw in (
        ("Parameters", knobs.varied_parameters, knobs.against_parameter),
        ("Waits", knobs.varied_waits, knobs.against_cpu_share),
    ):
        named = set()
        for knob, curves in varied(sets).items():
            what = "cpu_share" if section == "Waits" else knob.name.removesuffix("_ns")
            setting = f"{knob.scene.setting}, {knob.scene.pattern}"
            name = f"against-{what}-{setting}" if what in named else f"against-{what}"
            named.add(what)
            own = list(dict.fromkeys(results for results, _ in curves))
            title, about = f"Time against {what} at {knob.scene.size}", _about(own, setting)
            yield Chart(
                section,
                name,
                title,
                about,
                partial(draw, knob=knob, curves=curves),
                topic=_topic(what, knob.scene),
            )


def _charts_of_timed_runs(report: Report) -> Iterator[Chart]:
    """Yields the figures of timed runs, the most important first. Each view after the first gets
    one figure, and its tails."""
    if not report.views:
        return
    first, *further = views = [_View(report, scenes) for scenes in report.views]
    settings: dict[str, list[_View]] = defaultdict(list)
    for view in views:
        settings[view.scene.setting].append(view)
    main_patterns, *other_patterns = (_patterns(report, each) for each in settings.values())
    tails = [chart for view in views for chart in view.tails()]
    against = list(_knobs(report.sets))
    differing = [view for view in further if view.differs_from(settings[view.scene.setting][0])]
    differing += [each[0] for each in list(settings.values())[1:]]

    yield from first.scaling()
    yield first.ranking()
    yield from first.catalogue()
    yield from main_patterns
    yield from (replace(chart, name="tails") for chart in tails[:1])
    yield from against[:1]
    yield from first.launches()
    yield from (replace(view.lead(), topic=None) for view in further if view in differing)
    yield from against[1:]
    yield from (chart for charts in other_patterns for chart in charts)
    yield from (view.lead() for view in further if view not in differing)
    yield from tails[1:]


def _charts_of_machines(report: Report) -> Iterator[Chart]:
    for hosts in (each for each in report.host_groups if each.slowness):
        shown = ResultSet(hosts.label, hosts.launches).by_name.values()
        yield Chart(
            "Hosts",
            "hosts",
            "Hosts",
            style.wrapped(hosts.label, 100, 1),
            partial(by_host, hosts=hosts),
            shown,
        )
    for node, tables in report.maps:
        draw = partial(heat_map, node=node, tables=tables)
        yield Chart("Map", "map", "Latencies between CPUs", node.title, draw)


def _charts_of_predictions(report: Report, file: PredictionFile) -> Iterator[Chart]:
    """Yields the figures of one file's predictions. Files may be of different machines, so their
    curves never share a plot."""
    notes = [f"No prediction for {listed(file.unpredicted)}."] if file.unpredicted else []
    reasons = [scaling.why_apart(results, file) for results in report.sets]
    if reasons and all(reasons):
        notes.append(f"They do not continue the measured lines, as {reasons[0]}.")
    placements: dict[str, list[Prediction]] = defaultdict(list)
    for each in file.predictions:
        placements[each.scene.placement].append(each)
    for placement, own in placements.items():
        if len({(each.series.choice, each.scene.ranks) for each in own}) > 1:
            about = "; ".join(filter(None, [file.name, file.cpu, file.topology, placement]))
            draw = partial(scaling.predicted_scaling, predictions=own)
            title = "Predictions against ranks"
            yield Chart("Predicted scaling", "predicted-scaling", title, about, draw, notes=notes)


def _charts_of_the_model(report: Report) -> Iterator[Chart]:
    for results in report.sets:
        cases = [each for scene in results.scenes for each in results.with_baseline(scene)]
        if predicted := [each for each in cases if each.median("predicted_ns")]:
            section, draw = "Predicted against measured", partial(model.agreement, summaries=cases)
            yield Chart(section, "predicted-measured", section, results.label, draw, predicted)
    for file in report.predictions:
        yield from _charts_of_predictions(report, file)
    drawable = [
        (file, prediction)
        for file in report.predictions
        for prediction in file.predictions
        if prediction.timeline
    ]
    drawable.sort(key=lambda pair: (-pair[1].scene.ranks, pair[1].ns))
    more = len(drawable) - MOST_TIMELINES
    notes = (
        [f"{more} more schedules are not drawn; choose with -a and --ranks."] if more > 0 else []
    )
    for file, each in drawable[:MOST_TIMELINES]:
        title = f"Prediction for {each.series.label} at {each.scene.size}"
        about = f"{file.name}; {each.scene.placement}"
        draw = partial(model.timeline, prediction=each)
        yield Chart("Predicted schedules", "schedule", title, about, draw, notes=notes)


def _charts_of_a_program(report: Report) -> Iterator[Chart]:
    if sides := report.program_sides:
        case = sides[0].launches[0].cases[0]
        title = f"{case.series.name} at {case.scene.size}"
        draw = partial(program_launches, sides=sides)
        yield Chart("Your program", "program", title, "", draw)


def _charts_of_profiles(report: Report) -> Iterator[Chart]:
    if any(each.sites for each in report.profiles):
        for name, title, draw in (
            ("sites", "Time in barriers, by call site", sites.sites),
            ("last-arrivals", "Which rank came clearly last", sites.last_arrivals),
        ):
            yield Chart("Profile", name, title, "", partial(draw, profiles=report.profiles))


def plan_charts(report: Report) -> tuple[list[Chart], list[Chart]]:
    """Returns the charts to draw, of which the first leads the page, and the charts that are left
    out because they repeat a topic or do not fit."""
    drawn: list[Chart] = []
    left_out: list[Chart] = []
    names: Counter[str] = Counter()
    for source in (
        _charts_of_a_program,
        _charts_of_timed_runs,
        _charts_of_profiles,
        _charts_of_machines,
        _charts_of_the_model,
    ):
        for chart in source(report):
            name = re.sub(r"[^a-z0-9]+", "-", chart.name.lower())[:100]
            while names[name]:
                names[name] += 1
                name += f"-{names[name]}"
            names[name] = 1
            is_new = chart.topic is None or all(chart.topic != each.topic for each in drawn)
            fits = is_new and (source is not _charts_of_timed_runs or len(drawn) < MOST_FIGURES)
            (drawn if fits else left_out).append(replace(chart, name=name))
    return drawn, left_out

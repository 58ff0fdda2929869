"""What barrier-plot was given, once the user's choices are applied."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from barrier_tools.cli import UserError, listed
from barrier_tools.files.inputs import read_inputs
from barrier_tools.files.predictions import Prediction
from barrier_tools.files.results import Launch
from barrier_tools.plot import changes
from barrier_tools.plot.baseline import baseline_called, with_baseline_named
from barrier_tools.plot.names import Renaming
from barrier_tools.plot.selection import Selection, Subject
from barrier_tools.plot.sets import gather_hosts, gather_sets
from barrier_tools.reports.table import Table
from barrier_tools.statistics.summary import ResultSet, headline_scene, views_of

MOST_PROFILES = 6


def _renamed(launch: Launch, renaming: Renaming) -> Launch:
    """The launch, with its barriers under the names that the user has given them."""
    if not renaming.barriers:
        return launch
    titles = {case.name: renaming.of(case.series).title for case in launch.cases}
    cases = [
        replace(case, series=renaming.of(case.series), baseline_title=titles.get(case.baseline, ""))
        for case in launch.cases
    ]
    return replace(launch, cases=cases)


class Report:
    """The inputs of one run of barrier-plot, from which its figures and its page are made."""

    def __init__(self, options: argparse.Namespace, programs: Path) -> None:
        inputs = read_inputs(options.inputs)
        self.files, self.libraries, self.profiles = inputs.files, inputs.libraries, inputs.profiles
        if len(self.profiles) > MOST_PROFILES:
            raise UserError(f"at most {MOST_PROFILES} profiles fit side by side")
        self.maps = [(node, node.tables(programs)) for node in inputs.maps]
        of_program = [each for each in inputs.launches if each.of_program]
        inputs.launches = [each for each in inputs.launches if not each.of_program]
        sides: dict[Path, list[Launch]] = defaultdict(list)
        for launch in of_program:
            sides[launch.path.parent].append(launch)
        if options.baseline is not None:
            cases = [case for launch in inputs.launches for case in launch.cases]
            name = baseline_called(options.baseline, cases)
            inputs.launches = [with_baseline_named(launch, name) for launch in inputs.launches]

        subjects: list[Subject] = [
            *{case.name: case for launch in inputs.launches for case in launch.cases}.values(),
            *(each for file in inputs.predictions for each in file.predictions),
        ]
        self.selection = Selection(options, subjects)
        sets = gather_sets(inputs.launches)
        names = [name for name, _ in sets] + [folder.resolve().name for folder in sides]
        renaming = Renaming(options.rename, subjects, names)
        self._study_program(sides, renaming)
        self.sets = [
            ResultSet(
                renaming.sets.get(name, name),
                [_renamed(launch, renaming) for launch in launches],
                self.selection.takes,
                self.selection.asks_for_one_rank,
            )
            for name, launches in sets
        ]
        self.host_groups = gather_hosts(self.sets)
        self.views = views_of(scene for each in self.sets for scene in each.scenes)
        self.predictions = [
            replace(
                file,
                predictions=[
                    replace(each, series=renaming.of(each.series))
                    for each in filter(self._draws, file.predictions)
                ],
            )
            for file in inputs.predictions
        ]

    def comparison(self) -> list[str]:
        """Returns sentences that compare the sets, if there are several."""
        if len(self.sets) < 2 or not self.views:
            return []
        return changes.comparison(self.sets, headline_scene(self.sets, self.views[0]))

    def _study_program(self, sides: dict[Path, list[Launch]], renaming: Renaming) -> None:
        """Compares the sets of a user's program, whose launches are given by folder."""
        launches = [launch for side in sides.values() for launch in side]
        self.program_sides: list[ResultSet] = []
        self.program_answer: list[str] = []
        self.program_tables: list[Table] = []
        if len(names := {launch.cases[0].name for launch in launches}) > 1:
            raise UserError(f"plot each program by itself, and not {listed(sorted(names))}")
        if launches:
            # These modules are imported here, since other plots need no scipy.
            from barrier_tools.reports.gain import gain_answer
            from barrier_tools.reports.study_text import study_table
            from barrier_tools.statistics.study import Study, side_of

            self.program_sides = [
                side_of(
                    folder, each, renaming.sets.get(folder.resolve().name, folder.resolve().name)
                )
                for folder, each in sides.items()
            ]
            study = Study(self.program_sides)
            self.program_answer = gain_answer(study) + study.first.left_out()
            self.program_tables = [table for table in [study_table(study)] if table.rows]

    def _draws(self, prediction: Prediction) -> bool:
        """Whether the user's choices take this prediction. MPI_Barrier's is kept as a reference."""
        if prediction.scene.ranks == 1 and not self.selection.asks_for_one_rank:
            return False
        is_reference = prediction.series.is_mpi_barrier and self.selection.takes_scene(prediction)
        return is_reference or self.selection.takes(prediction)

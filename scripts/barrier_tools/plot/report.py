"""What barrier-plot was given, once the user's choices are applied."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from barrier_tools.cli import UserError, listed
from barrier_tools.export import Table
from barrier_tools.inputs import read_inputs
from barrier_tools.plot.selection import Selection, Subject
from barrier_tools.plot.sets import MOST_SETS, gather_hosts, gather_sets
from barrier_tools.predictions import Prediction
from barrier_tools.results import Launch
from barrier_tools.summary import ResultSet, views_of


class Report:
    def __init__(self, options: argparse.Namespace, programs: Path) -> None:
        inputs = read_inputs(options.inputs)
        self.files, self.libraries, self.profiles = inputs.files, inputs.libraries, inputs.profiles
        if len(self.profiles) > MOST_SETS:
            raise UserError(f"at most {MOST_SETS} profiles fit side by side")
        self.maps = [(node, node.tables(programs)) for node in inputs.maps]
        of_program = [each for each in inputs.launches if each.of_program]
        inputs.launches = [each for each in inputs.launches if not each.of_program]
        self._study_program(of_program)

        subjects: list[Subject] = [
            *{case.name: case for launch in inputs.launches for case in launch.cases}.values(),
            *(each for file in inputs.predictions for each in file.predictions),
        ]
        self.selection = Selection(options, subjects)
        self.sets = gather_sets(inputs.launches, self.selection)
        self.fleets = gather_hosts(self.sets)
        self.views = views_of(scene for each in self.sets for scene in each.scenes)
        self.predictions = [
            replace(file, predictions=list(filter(self._draws, file.predictions)))
            for file in inputs.predictions
        ]

    def _study_program(self, launches: list[Launch]) -> None:
        by_set: dict[Path, list[Launch]] = defaultdict(list)
        for launch in launches:
            by_set[launch.path.parent].append(launch)
        self.program_sides: list[ResultSet] = []
        self.program_answer: list[str] = []
        self.program_tables: list[Table] = []
        if len(names := {launch.cases[0].name for launch in launches}) > 1:
            raise UserError(f"plot each program by itself, and not {listed(sorted(names))}")
        if launches:
            # Late, since other plots need no scipy.
            from barrier_tools.gain import gain_answer
            from barrier_tools.study import Study, side_of
            from barrier_tools.study_text import study_table

            self.program_sides = [
                side_of(at, each, at.resolve().name) for at, each in by_set.items()
            ]
            study = Study(self.program_sides)
            self.program_answer = gain_answer(study) + study.first.left_out()
            self.program_tables = [table for table in [study_table(study)] if table.rows]

    def _draws(self, prediction: Prediction) -> bool:
        if prediction.scene.ranks == 1 and not self.selection.asks_for_one_rank:
            return False
        is_reference = prediction.series.is_mpi_barrier and self.selection.takes_scene(prediction)
        return is_reference or self.selection.takes(prediction)

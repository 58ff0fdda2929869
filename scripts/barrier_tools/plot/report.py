"""What barrier-plot was given, once the user's choices are applied."""

import argparse
from dataclasses import replace
from pathlib import Path

from barrier_tools.cli import UserError
from barrier_tools.inputs import read_inputs
from barrier_tools.plot.selection import Selection, Subject
from barrier_tools.plot.sets import MOST_SETS, gather_hosts, gather_sets
from barrier_tools.predictions import Prediction
from barrier_tools.summary import views_of


class Report:
    def __init__(self, options: argparse.Namespace, programs: Path) -> None:
        inputs = read_inputs(options.inputs)
        self.files, self.libraries, self.profiles = inputs.files, inputs.libraries, inputs.profiles
        if len(self.profiles) > MOST_SETS:
            raise UserError(f"at most {MOST_SETS} profiles fit side by side")
        self.maps = [(node, node.tables(programs)) for node in inputs.maps]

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

    def _draws(self, prediction: Prediction) -> bool:
        if prediction.scene.ranks == 1 and not self.selection.asks_for_one_rank:
            return False
        is_reference = prediction.series.is_mpi_barrier and self.selection.takes_scene(prediction)
        return is_reference or self.selection.takes(prediction)

"""Runs a sweep's missing launches turn by turn, each turn in a new order, so that no set gains from
the machine's drift."""

import random
import sys
import time
import uuid
from collections.abc import Sequence

from barrier_tools.budget import Budget
from barrier_tools.cli import ERROR_PREFIX, UserError, note, printable
from barrier_tools.launcher import run_launch
from barrier_tools.left_out import Asked
from barrier_tools.run_plan import RunPlan, Size
from barrier_tools.sweep_folder import SweepFolder
from barrier_tools.sweep_plan import plan_on_the_node
from barrier_tools.sweep_sets import ProgramSet, SweepSet

Side = tuple[SweepSet, SweepFolder]


class Turns:
    def __init__(
        self, sides: Sequence[Side], launches: int, timeout_s: float, budget: Budget | None
    ) -> None:
        self._sides = sides
        self._launches = launches
        self._timeout_s = timeout_s
        self._budget = budget
        self._plans: dict[str, RunPlan] = {}
        # Launches of one number are no pair if a stop lay between them.
        self._run_id = uuid.uuid4().hex[:8]
        self._refused: set[str] = set()
        # The numbers of the turns that the budget had no room for.
        self.left_out: set[int] = set()

    def run_missing(self) -> None:
        missing = {
            index: sides
            for index in range(1, self._launches + 1)
            if (sides := [side for side in self._sides if not side[1].finished(index)])
        }
        wanted = self._launches * len(self._sides)
        if there := wanted - sum(map(len, missing.values())):
            note(f"resuming: {there} of {wanted} are there")
        if missing and self._budget:
            self._plan(self._budget)
        self._note_what_was_asked()

        start = time.monotonic()
        for done, (index, sides) in enumerate(missing.items()):
            seconds_left = (time.monotonic() - start) / done * (len(missing) - done) if done else 0
            if self._budget:
                seconds_left = min(seconds_left, self._budget.seconds_left)
            finished = self._launches - len(missing) + done
            if not self._run_turn(index, sides, finished, seconds_left):
                self.left_out = {each for each in missing if each >= index}
                return

    def _plan(self, budget: Budget) -> None:
        for sweep_set, folder in self._sides:
            if isinstance(sweep_set, ProgramSet):
                return
            timeout_s = min(self._timeout_s, budget.seconds_left)
            if not (plan := plan_on_the_node(sweep_set, folder, timeout_s)):
                self._plans = {}
                return
            self._plans[sweep_set.name] = plan
        budget.follow(list(self._plans.values()))
        if not any(folder.has_results() for _, folder in self._sides):
            budget.require_room_for_a_turn()

    def _note_what_was_asked(self) -> None:
        for sweep_set, folder in self._sides:
            earlier = Asked.of(folder.path)
            if plan := self._plans.get(sweep_set.name):
                Asked(self._launches, plan.rounds, plan.rank_counts()).save(folder.path)
            elif earlier:
                earlier._replace(launches=self._launches).save(folder.path)
            elif self._budget:
                Asked(self._launches).save(folder.path)

    def _run_turn(self, index: int, sides: list[Side], finished: int, seconds_left: float) -> bool:
        """Returns False if the budget has run out."""
        size = None
        if self._budget and not (size := self._budget.size_of_next_turn(finished, self._launches)):
            return False
        start = time.monotonic()
        left = f", about {seconds_left:.0f} s left" if seconds_left > 0 else ""
        for sweep_set, folder in random.sample(sides, len(sides)):
            if sweep_set.name in self._refused:
                continue
            note(f"{sweep_set.prefix}launch {index} of {self._launches}{left}")
            if not self._launch(index, sweep_set, folder, size):
                return False
        if self._budget and size and len(sides) == len(self._sides):
            self._budget.note_turn(size, time.monotonic() - start)
        return True

    def _launch(
        self, index: int, sweep_set: SweepSet, folder: SweepFolder, size: Size | None
    ) -> bool:
        """Returns False if the budget ended it."""
        if sweep_set.name:
            folder.note_turn(index, f"{self._run_id}-{index}")
        folder.keep_evidence(index)
        result, log = folder.result_path(index), folder.log_path(index)
        options = sweep_set.options
        if size and (plan := self._plans.get(sweep_set.name)):
            options = plan.options(options, size)
        timeout_s = self._timeout_s
        if self._budget:
            timeout_s = min(timeout_s, max(self._budget.seconds_left, 0))
        command = sweep_set.command(options, result)
        outcome = run_launch(command, sweep_set.variables, log, timeout_s, folder.lock)
        if outcome.status is None and timeout_s < self._timeout_s and not folder.finished(index):
            note(f"{sweep_set.prefix}launch {index} was ended, since the budget is spent")
            return False
        explanation = sweep_set.conclude(outcome, result)
        # Launchers lie: Hydra may exit with 0 after Ctrl-C, and srun with 1 after a good run.
        if folder.finished(index):
            return True
        if sweep_set.was_refused(outcome) and not folder.has_results():
            self._refused.add(sweep_set.name)
            if len(self._refused) == len(self._sides):
                # A compiler's words follow on lines of their own.
                details = outcome.output.rpartition(ERROR_PREFIX)[2].splitlines()[1:]
                if "cannot build the plug-in" in explanation:
                    print(*map(printable, details), sep="\n", file=sys.stderr)
                raise UserError(f"{sweep_set.prefix}barrier-bench refuses to run: {explanation}")
        folder.note_failure(index, explanation)
        note(f"{sweep_set.prefix}launch {index} failed: {explanation}; see {log}")
        return True

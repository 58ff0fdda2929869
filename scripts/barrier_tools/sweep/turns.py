"""Runs a sweep's missing launches turn by turn, each turn in a new order, so that no set gains from
the machine's drift."""

import random
import sys
import time
import uuid
from collections.abc import Sequence

from barrier_tools.cli import ERROR_PREFIX, UserError, note, printable
from barrier_tools.sweep.budget import Budget
from barrier_tools.sweep.dry_run import plan_on_the_node
from barrier_tools.sweep.folder import SweepFolder
from barrier_tools.sweep.launcher import Outcome
from barrier_tools.sweep.run_plan import RunPlan, Size

# A launch that was disturbed from outside is tried again, up to so many times in all.
_MOST_TRIES = 3


class Turns:
    """Launches the sets in turn, so that a change in the machine affects all of them alike."""

    def __init__(
        self, folders: Sequence[SweepFolder], launches: int, budget: Budget | None
    ) -> None:
        self._folders = folders
        self._launches = launches
        self._budget = budget
        self._plans: dict[SweepFolder, RunPlan] = {}
        # Launches of one number are no pair if a stop lay between them.
        self._run_id = uuid.uuid4().hex[:8]
        self._refused: set[SweepFolder] = set()
        self._has_shown_figure: set[SweepFolder] = set()
        # The numbers of the turns that the budget had no room for.
        self.left_out: set[int] = set()

    def run_missing(self) -> None:
        missing = {
            index: folders
            for index in range(1, self._launches + 1)
            if (folders := [each for each in self._folders if not each.finished(index)])
        }
        wanted = self._launches * len(self._folders)
        if there := wanted - sum(map(len, missing.values())):
            note(f"resuming: {there} of {wanted} are there")
        if missing and self._budget:
            self._plan(self._budget)
        self._note_what_was_asked()

        start = time.monotonic()
        for done, (index, folders) in enumerate(missing.items()):
            seconds_left = (time.monotonic() - start) / done * (len(missing) - done) if done else 0
            if self._budget:
                seconds_left = min(seconds_left, self._budget.seconds_left)
            finished = self._launches - len(missing) + done
            if not self._run_turn(index, folders, finished, seconds_left):
                self.left_out = {each for each in missing if each >= index}
                break
        for folder in self._folders:
            left_out = sorted({*folder.asked.left_out_launches, *self.left_out})
            folder.note_asked(
                left_out_launches=[index for index in left_out if not folder.finished(index)]
            )

    def _plan(self, budget: Budget) -> None:
        """Gives the budget each set's plan, unless a set has none."""
        for folder in self._folders:
            if folder.set.recipe.program:
                return
            timeout_s = min(folder.set.recipe.timeout_s, budget.seconds_left)
            if not (plan := plan_on_the_node(folder, timeout_s)):
                self._plans = {}
                return
            self._plans[folder] = plan
        budget.follow(list(self._plans.values()))
        if not any(folder.has_results() for folder in self._folders):
            budget.require_room_for_a_turn()

    def _note_what_was_asked(self) -> None:
        for folder in self._folders:
            beyond = [index for index in folder.asked.left_out_launches if index > self._launches]
            folder.note_asked(left_out_launches=beyond)
            if self._budget:
                folder.note_asked(budget_s=self._budget.seconds)
            if plan := self._plans.get(folder):
                folder.note_asked(rounds=plan.rounds, rank_counts=plan.rank_counts())

    def _run_turn(
        self, index: int, folders: list[SweepFolder], finished: int, seconds_left: float
    ) -> bool:
        """Runs one launch of each set. Returns False if the budget has run out."""
        size = None
        if self._budget and not (size := self._budget.size_of_next_turn(finished, self._launches)):
            return False
        start = time.monotonic()
        left = f", about {seconds_left:.0f} s left" if seconds_left > 0 else ""
        for folder in random.sample(folders, len(folders)):
            if folder in self._refused:
                continue
            note(f"{folder.set.prefix}launch {index} of {self._launches}{left}")
            if not self._launch(index, folder, size):
                return False
        if self._budget and size and len(folders) == len(self._folders):
            self._budget.note_turn(size, time.monotonic() - start)
        return True

    def _launch(self, index: int, folder: SweepFolder, size: Size | None) -> bool:
        """Runs one launch, and again if it was disturbed. Returns False if the budget ended it."""
        sweep_set = folder.set
        if sweep_set.name:
            folder.note_turn(index, f"{self._run_id}-{index}")
        options = sweep_set.options
        if size and (plan := self._plans.get(folder)):
            options = plan.options(options, size)
        for _ in range(_MOST_TRIES):
            folder.keep_evidence(index)
            timeout_s = sweep_set.recipe.timeout_s
            if self._budget:
                timeout_s = min(timeout_s, max(self._budget.seconds_left, 0))
            outcome = sweep_set.run(options, folder.result_path(index), timeout_s, folder.lock)
            is_spent = outcome.status is None and timeout_s < sweep_set.recipe.timeout_s
            # The benchmark leaves a suspension out of its times, so what it finishes counts.
            if folder.finished(index) or not (is_spent or outcome.disturbance):
                self._conclude(index, folder, outcome)
                break
            if is_spent:
                note(f"{sweep_set.prefix}launch {index} was ended, since the budget is spent")
                return False
            note(f"{sweep_set.prefix}launch {index} does not count: {outcome.disturbance}")
        return True

    def _conclude(self, index: int, folder: SweepFolder, outcome: Outcome) -> None:
        """Takes a finished launch into its folder, or records why it failed."""
        sweep_set = folder.set
        explanation = sweep_set.conclude(outcome, folder.result_path(index))
        # Launchers lie: Hydra may exit with 0 after Ctrl-C, and srun with 1 after a good run.
        if launch := folder.finished(index):
            folder.admit(launch)
            if launch.figure_line and folder not in self._has_shown_figure:
                self._has_shown_figure.add(folder)
                figure = launch.cases[0].figures["figure"]
                note(f"{sweep_set.prefix}the figure is {figure:.12g}, from: {launch.figure_line}")
            return
        if sweep_set.was_refused(outcome) and not folder.has_results():
            self._refused.add(folder)
            if len(self._refused) == len(self._folders):
                # A compiler's words follow on lines of their own.
                details = outcome.output.rpartition(ERROR_PREFIX)[2].splitlines()[1:]
                if "cannot build the plug-in" in explanation:
                    print(*map(printable, details), sep="\n", file=sys.stderr)
                raise UserError(f"{sweep_set.prefix}barrier-bench refuses to run: {explanation}")
        folder.note_failure(index, explanation)
        note(
            f"{sweep_set.prefix}launch {index} failed: {explanation}; see {folder.log_path(index)}"
        )

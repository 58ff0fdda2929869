"""What a sweep launches: barrier-bench or a user's program, once or for each --set."""

import os
import shlex
import socket
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from barrier_tools.cli import ERROR_PREFIX, UserError
from barrier_tools.files.identity import Identity
from barrier_tools.sweep.digests import digest_of, option_files
from barrier_tools.sweep.launcher import Outcome, ask, run_launch
from barrier_tools.sweep.launcher_words import find_program, launcher_words
from barrier_tools.sweep.program_identity import ProgramIdentity
from barrier_tools.sweep.program_record import Program
from barrier_tools.sweep.recipes import Recipe
from barrier_tools.sweep.run_plan import DRY_RUN, RunPlan, without_options
from barrier_tools.sweep.standard_input import StandardInput
from barrier_tools.sweep.variables import timing_variables, withhold_from_words
from barrier_tools.sweep.witness import Witness


def _version(words: list[str], variables: dict[str, str]) -> str:
    """What a program prints for --version. Raises UserError if the program does not start."""
    asked = ask([*words, "--version"], variables)
    if asked.returncode != 0:
        complaint = asked.stderr.strip().replace(": error: ", ": ")
        raise UserError(f"{shlex.join(words)} does not start: {complaint}")
    return asked.stdout


class SweepSet:
    """Launches barrier-bench for one set. The constructor refuses what it can before anything is
    launched."""

    def __init__(self, recipe: Recipe, programs: Path) -> None:
        self.recipe, self.name = recipe, recipe.name
        # The prefix begins each message about this set.
        self.prefix = f"{recipe.name}: " if recipe.name else ""
        self.variables = os.environ | recipe.variables
        self.options = recipe.options + recipe.own_options
        self.bench = str(programs / "barrier-bench")
        if recipe.bench:
            self.bench = find_program(
                recipe.bench, f"the set {self.name}'s program", self.variables
            )
        self._version = self._check_and_get_version()
        self.launcher = launcher_words(recipe, self._version, self.variables)

    def _check_and_get_version(self) -> str:
        if any(word.startswith(("-o", "--out")) for word in self.options):
            raise UserError("the sweep names each launch's file, so barrier-bench cannot take -o")
        if "--dry-run" in self.options:
            raise UserError("--dry-run is the sweep's own option here, so put it before the --")
        version = _version([self.bench], self.variables)
        if not (self.recipe.own_launcher or self.recipe.launcher) and "launcher: " not in version:
            raise UserError(f"'{self.bench}' is no barrier-bench: its --version names no launcher")
        return version

    def launcher_digests(self) -> dict[str, str]:
        """Digests of the launcher and of any wrappers, which the ranks know nothing of."""
        paths = [find_program(self.launcher[0], "the launcher", self.variables), self.bench]
        paths += [
            word for word in self.launcher[1:] if os.access(word, os.X_OK) or word.endswith(".sh")
        ]
        return {path: digest_of(path) for path in paths if os.path.isfile(path)}

    def settings(self) -> dict[str, Any]:
        """Returns how the set is launched. All launches of its folder agree in these settings."""
        return {
            "launcher": withhold_from_words(self.launcher),
            "options": withhold_from_words(self.options),
            "build": self._version,
            "program": self.bench,
            "the set's variables": self.recipe.record()["variables"],
            "host": socket.gethostname(),
            "variables": timing_variables(self.variables),
            "plug-ins": {
                os.path.basename(path): digest_of(path) for path in option_files(self.options)
            },
            "the launcher or a wrapper": self.launcher_digests(),
        }

    def run(self, options: list[str], result: Path, timeout_s: float, lock: int | None) -> Outcome:
        command = [*self.launcher, self.bench, *options, f"--out={result}"]
        return run_launch(command, self.variables, result.with_suffix(".log"), timeout_s, lock)

    def conclude(self, outcome: Outcome, result: Path) -> str:
        """Ends a launch, and returns the explanation to give if it has left no finished
        `result`."""
        errors = outcome.lines_after(ERROR_PREFIX) if outcome.status is not None else []
        return errors[-1] if errors else outcome.failure or "it left no finished result"

    def was_refused(self, outcome: Outcome) -> bool:
        """Whether barrier-bench refused its options, as it would again."""
        return outcome.status == 2 and ERROR_PREFIX in outcome.output

    def dry_run(self, log: Path, timeout_s: float, lock: int) -> Outcome:
        """Runs --dry-run through the launcher, so that the ranks load what a launch would."""
        options = self.options
        if options and not options[0].startswith("-"):
            # A subcommand has no dry run, and loads what a run with its other options does.
            options = without_options(options[1:], "--settings", "--episodes")
        command = [*self.launcher, self.bench, *options, *DRY_RUN]
        try:
            return run_launch(command, self.variables, log, timeout_s, lock)
        finally:
            log.unlink(missing_ok=True)

    def identity_now(self, earlier: Sequence[Identity], log: Path, lock: int) -> Identity:
        """Returns what a launch would run now, without measuring anything."""
        outcome = self.dry_run(log, self.recipe.timeout_s, lock)
        if (plan := RunPlan.in_output(outcome.output)) and plan.identity:
            return plan.identity
        raise UserError(
            f"{self.prefix}cannot tell what a launch would run now, since its --dry-run failed: "
            + (outcome.lines_after(ERROR_PREFIX) or [outcome.failure or "it gave no plan"])[-1]
        )


class ProgramSet(SweepSet):
    """Launches a user's program for one set, under barrier-run if the set has options."""

    def __init__(self, recipe: Recipe, programs: Path, standard_input: StandardInput) -> None:
        self._barrier_run = programs / "barrier-run"
        self._drop_in = [str(self._barrier_run), *recipe.own_options] if recipe.own_options else []
        super().__init__(recipe, programs)
        self._input = standard_input
        self._path = find_program(recipe.program[0], "the program", self.variables)
        self._program = Program(
            recipe.program, recipe.ranks, recipe.figure, recipe.higher_is_better
        )
        # Files that the command line names, and that a launch has written.
        self._outputs: list[str] = []
        plan = RunPlan.in_output(ask([self.bench, "-a", "counter", *DRY_RUN], os.environ).stdout)
        self._machine = plan.identity.record["machine"] if plan and plan.identity else {}

    def _check_and_get_version(self) -> str:
        # barrier-run gets as far as --version only if all words before that are its options.
        if self._drop_in and not (
            self._drop_in[1].startswith("-")
            and _version(self._drop_in, self.variables).startswith("barrier-run ")
        ):
            raise UserError(
                f"the set {self.name} may hold only VAR=value and barrier-run's options"
            )
        return _version([self.bench], dict(os.environ))

    def settings(self) -> dict[str, Any]:
        return super().settings() | {
            "program": withhold_from_words([self._path, *self.recipe.program[1:]]),
            "figure": [self.recipe.figure, self.recipe.higher_is_better],
        }

    def _identity_before(self) -> ProgramIdentity:
        self._input.take_what_has_arrived()
        command = {"launcher": self.launcher, "program": self._path, "machine": self._machine}
        return ProgramIdentity(
            self.recipe, command, self.variables, self._input.digest, self._outputs
        )

    def run(self, options: list[str], result: Path, timeout_s: float, lock: int | None) -> Outcome:
        identity, witness = self._identity_before(), Witness(self._barrier_run)
        command = self.launcher + witness.command(
            [*self._drop_in, self._path, *self.recipe.program[1:]]
        )

        def tick() -> str:
            witness.sample_libraries()
            return "its standard input came late" if self._input.has_arrived() else ""

        log = result.with_suffix(".log")
        with self._input.for_a_launch() as descriptor:
            outcome = run_launch(command, self.variables, log, timeout_s, lock, descriptor, tick)
        record = identity.record(list(witness.sampled))
        self._outputs = record["outputs"]
        return replace(witness.judge(outcome, log), identity=record)

    def conclude(self, outcome: Outcome, result: Path) -> str:
        settings = self.settings()
        names = ("launcher", "options", "the set's variables")
        return self._program.store(outcome, {name: settings[name] for name in names}, result)

    def was_refused(self, outcome: Outcome) -> bool:
        return False

    def identity_now(self, earlier: Sequence[Identity], log: Path, lock: int) -> Identity:
        """Returns what a launch would run now. The program is not started, so the libraries that it
        loaded while running are looked up at their earlier paths."""
        self._outputs = [str(path) for each in earlier for path in each.record.get("outputs", [])]
        sampled = {file.path for each in earlier for file in each.files if file.sampled}
        identity = Identity.read(self._identity_before().record(list(sampled)))
        assert identity
        return identity


def sets_from(recipes: list[Recipe], programs: Path) -> list[SweepSet]:
    """The set that carries out each recipe. The sets of a user's program share its standard
    input."""
    if not recipes[0].program:
        return [SweepSet(each, programs) for each in recipes]
    standard_input = StandardInput()
    return [ProgramSet(each, programs, standard_input) for each in recipes]

"""What a sweep launches: its one command, or one for each --set."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from barrier_tools.cli import ERROR_PREFIX, UserError
from barrier_tools.launcher import Outcome
from barrier_tools.programs import Program


@dataclass(frozen=True)
class SweepSet:
    """Of barrier-bench."""

    # Empty for a sweep without sets.
    name: str
    # The launcher and the program, which `options` follow.
    words: list[str]
    options: list[str]
    variables: dict[str, str]
    # All launches of its folder must agree in these.
    settings: dict[str, Any]

    @property
    def prefix(self) -> str:
        """For messages about it."""
        return f"{self.name}: " if self.name else ""

    def command(self, options: list[str], result: Path) -> list[str]:
        return [*self.words, *options, f"--out={result}"]

    def conclude(self, outcome: Outcome, result: Path) -> str:
        """Why there is no finished `result`, if there is none."""
        errors = outcome.lines_after(ERROR_PREFIX) if outcome.status is not None else []
        return errors[-1] if errors else outcome.failure or "it left no finished result"

    def was_refused(self, outcome: Outcome) -> bool:
        """It turned its options down, and would do so again."""
        return outcome.status == 2 and ERROR_PREFIX in outcome.output


@dataclass(frozen=True)
class ProgramSet(SweepSet):
    program: Program

    def command(self, options: list[str], result: Path) -> list[str]:
        return self.words

    def conclude(self, outcome: Outcome, result: Path) -> str:
        names = ("launcher", "options", "the set's variables")
        return self.program.store(outcome, {name: self.settings[name] for name in names}, result)

    def was_refused(self, outcome: Outcome) -> bool:
        return False


def _words(text: str, option: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UserError(f"cannot read {option}: {error}") from error


def _by_name(texts: list[str], option: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in texts:
        name, equals, rest = text.partition("=")
        if not equals or not name.strip():
            raise UserError(f"{option} takes NAME=WORDS, and not '{text}'")
        if "/" in name or name.startswith((".", "sweep.")) or not name.isprintable():
            raise UserError(
                f"'{name}' cannot name a set: it must be the plain name of a folder, and no path"
            )
        if name in found:
            raise UserError(f"{option} names the set '{name}' twice")
        found[name] = _words(rest, f"{option} {name}")
    return found


def _find(program: str, what: str, variables: dict[str, str]) -> str:
    found = shutil.which(os.path.expanduser(program), path=variables.get("PATH"))
    if found is None:
        raise UserError(f"cannot start {what} '{program}': there is no such program")
    return os.path.abspath(found)


def _version(words: list[str], variables: dict[str, str]) -> str:
    asked = subprocess.run(
        [*words, "--version"],
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if asked.returncode != 0:
        complaint = asked.stderr.strip().replace(": error: ", ": ")
        raise UserError(f"{shlex.join(words)} does not start: {complaint}")
    return asked.stdout


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _past_the_launcher(words: list[str]) -> list[str]:
    """Launchers take a colon for their own, and Open MPI's its options and quotes too. `env -S`
    gets such words through as one, and splits that without a shell."""
    if not any(re.search(r"^:?$|^--?\w*mca$|^--?(tune|app)$|[\"']", word) for word in words):
        return words
    return ["env", "-S", " ".join("'" + re.sub(r"['\\]", r"\\\g<0>", each) + "'" for each in words)]


@dataclass(frozen=True)
class Common:
    """What the sets share, unless they say otherwise."""

    ranks: int
    launcher: str
    bench: Path
    options: list[str]
    program: Program | None

    def _launcher(self, own: list[str], version: str, variables: dict[str, str]) -> list[str]:
        words = own or _words(self.launcher, "--launcher")
        if not words:
            words = [version.split("launcher: ")[-1].strip()]
            if self.program:
                words += ["--cpu-bind=cores"] if "srun" in words[0] else ["--bind-to", "core"]
        if not any("{n}" in word for word in words):
            words = [*words, "-n", "{n}"]
        words = [word.replace("{n}", str(self.ranks)) for word in words]
        words[0] = os.path.expanduser(words[0])
        _find(words[0], "the launcher", variables)
        return words

    def _of_benchmark(
        self, name: str, own: dict[str, str], words: list[str], launcher: list[str]
    ) -> SweepSet:
        variables = os.environ | own
        bench = str(self.bench)
        if words and not words[0].startswith("-"):
            bench = _find(words.pop(0), f"the set {name}'s program", variables)
        options = self.options + words
        if any(word.startswith(("-o", "--out")) for word in options):
            raise UserError("the sweep names each launch's file, so barrier-bench cannot take -o")
        if "--dry-run" in options:
            raise UserError("--dry-run is the sweep's own option here, so put it before the --")
        version = _version([bench], variables)
        if not (launcher or self.launcher) and "launcher: " not in version:
            raise UserError(f"'{bench}' is no barrier-bench: its --version names no launcher")
        launcher = self._launcher(launcher, version, variables)
        settings: dict[str, Any] = {"launcher": launcher, "options": options, "build": version}
        if name:
            settings |= {"program": bench, "the set's variables": own}
        return SweepSet(name, [*launcher, bench], options, variables, settings)

    def _of_program(
        self, name: str, own: dict[str, str], options: list[str], launcher: list[str]
    ) -> SweepSet:
        assert self.program
        variables = os.environ | own
        drop_in = [str(self.bench.with_name("barrier-run")), *options] if options else []
        # It gets as far as --version only if all words before that are its options.
        if drop_in and not (
            options[0].startswith("-") and _version(drop_in, variables).startswith("barrier-run ")
        ):
            raise UserError(f"the set {name} may hold only VAR=value and barrier-run's options")
        version = _version([str(self.bench)], dict(os.environ))
        launcher = self._launcher(launcher, version, variables)
        path, arguments = (
            _find(self.program.words[0], "the program", variables),
            self.program.words[1:],
        )
        settings = {
            "launcher": launcher,
            "options": options,
            "build": version,
            "program": [path, *arguments],
            "the program's file": digest_of(Path(path)),
            "figure": [self.program.figure, self.program.higher_is_better],
            "the set's variables": own,
        }
        words = [*launcher, *_past_the_launcher([*drop_in, path, *arguments])]
        return ProgramSet(name, words, [], variables, settings, self.program)

    def sets(self, set_texts: list[str], launcher_texts: list[str]) -> list[SweepSet]:
        """Refuses what it can, before anything is launched."""
        sets = _by_name(set_texts, "--set")
        sets = sets or ({"library": [], "tuned": ["-a", "tuned"]} if self.program else {"": []})
        launchers = _by_name(launcher_texts, "--set-launcher")
        for name in launchers.keys() - sets.keys():
            raise UserError(f"--set-launcher names '{name}', but no --set does")
        make = self._of_program if self.program else self._of_benchmark
        made = []
        for name, words in sets.items():
            own = {}
            while words and re.match(r"[A-Za-z_]\w*=", words[0]):
                variable, _, own[variable] = words.pop(0).partition("=")
            made.append(make(name, own, words, launchers.get(name, [])))
        return made

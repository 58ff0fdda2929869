"""Each set of a sweep as its user gave it. The folder keeps this, so that --again can follow it."""

import argparse
import os
import re
import shlex
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from barrier_tools.cli import UserError
from barrier_tools.files.sweep_files import require_set_name
from barrier_tools.sweep.variables import withhold_from_variables, withhold_from_words

DEFAULT_TIMEOUT_S = 3600


@dataclass(frozen=True)
class Recipe:
    """How one set is launched, in the user's own words."""

    ranks: int
    # The set's name is empty in a sweep without sets.
    name: str = ""
    launcher: list[str] = field(default_factory=list)
    timeout_s: float = DEFAULT_TIMEOUT_S
    # The options of barrier-bench that all sets share.
    options: list[str] = field(default_factory=list)
    # A user's program with its arguments, and the pattern of its figure.
    program: list[str] = field(default_factory=list)
    figure: str = ""
    higher_is_better: bool = False
    # The next four fields are the set's own. With a program, its options are barrier-run's.
    own_launcher: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    bench: str = ""
    own_options: list[str] = field(default_factory=list)
    # What relative paths start from.
    folder: str = field(default_factory=os.getcwd)

    def with_set(self, name: str, words: list[str]) -> "Recipe":
        """Returns the recipe with the words of a --set: variables, then another barrier-bench, then
        options."""
        variables, rest = {}, list(words)
        while rest and re.match(r"[A-Za-z_]\w*=", rest[0]):
            variable, _, variables[variable] = rest.pop(0).partition("=")
        has_bench = rest and not rest[0].startswith("-") and not self.program
        bench = rest.pop(0) if has_bench else ""
        return replace(self, name=name, variables=variables, bench=bench, own_options=rest)

    def record(self) -> dict[str, Any]:
        """Returns the recipe as it is stored, without secrets."""
        record = {
            key: withhold_from_words(value) if isinstance(value, list) else value
            for key, value in asdict(self).items()
        }
        return record | {"variables": withhold_from_variables(self.variables)}


def words_of(text: str, option: str) -> list[str]:
    """Splits the value of an option as a shell would."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UserError(f"cannot read {option}: {error}") from error


def words_by_set(texts: list[str], option: str) -> dict[str, list[str]]:
    """Reads the NAME=WORDS values of an option."""
    found: dict[str, list[str]] = {}
    for text in texts:
        name, equals, rest = text.partition("=")
        if not equals or not name.strip():
            raise UserError(f"{option} takes NAME=WORDS, and not '{text}'")
        require_set_name(name)
        if name in found:
            raise UserError(f"{option} names the set '{name}' twice")
        found[name] = words_of(rest, f"{option} {name}")
    return found


def with_own_launchers(recipes: list[Recipe], texts: list[str]) -> list[Recipe]:
    """The recipes, each with the launcher that --set-launcher gives its set."""
    launchers = words_by_set(texts, "--set-launcher")
    for name in launchers.keys() - {each.name for each in recipes}:
        raise UserError(f"--set-launcher names '{name}', but no --set does")
    return [
        replace(recipe, own_launcher=launchers.get(recipe.name, recipe.own_launcher))
        for recipe in recipes
    ]


def recipes_from(options: argparse.Namespace, rest: list[str]) -> list[Recipe]:
    """Makes each set's recipe from barrier-sweep's command line, whose `rest` is barrier-bench's
    options or the program."""
    common = Recipe(
        options.ranks,
        launcher=words_of(options.launcher, "--launcher"),
        timeout_s=options.launch_timeout or DEFAULT_TIMEOUT_S,
        options=[] if options.program else rest,
        program=rest if options.program else [],
        figure=options.figure,
        higher_is_better=options.higher_is_better,
    )
    sets = words_by_set(options.set, "--set")
    sets = sets or ({"library": [], "tuned": ["-a", "tuned"]} if options.program else {"": []})
    recipes = [common.with_set(name, words) for name, words in sets.items()]
    return with_own_launchers(recipes, options.set_launcher)

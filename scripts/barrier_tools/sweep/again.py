"""barrier-sweep --again: the experiment of an earlier sweep's folder, to run anew."""

import argparse
import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError, counted, print_wrapped, printable
from barrier_tools.files.asked import Asked
from barrier_tools.files.identity import Difference, differences, in_words
from barrier_tools.files.inputs import read_inputs
from barrier_tools.files.records import field, read_json, reading
from barrier_tools.files.sweep_files import MOST_LAUNCHES, SETTINGS_FILE, launch_number, set_folders
from barrier_tools.sweep.digests import with_files_replaced
from barrier_tools.sweep.folder import SweepFolder
from barrier_tools.sweep.recipes import Recipe, with_own_launchers, words_by_set, words_of
from barrier_tools.sweep.variables import WITHHELD


def _read_recipe(record: Any) -> Recipe:
    def words(key: str) -> list[str]:
        return [str(each) for each in field(record, key, list)]

    variables = {name: str(value) for name, value in field(record, "variables", dict).items()}
    return Recipe(
        field(record, "ranks", int),
        launcher=words("launcher"),
        timeout_s=float(record["timeout_s"]),
        options=words("options"),
        program=words("program"),
        figure=field(record, "figure", str),
        higher_is_better=field(record, "higher_is_better", bool),
        own_launcher=words("own_launcher"),
        variables=variables,
        bench=field(record, "bench", str),
        own_options=words("own_options"),
        folder=field(record, "folder", str),
    )


def _recipe_before_0_3(settings: Any, folder: Path) -> Recipe:
    """Rebuilds the recipe of a release before 0.3.0, which stored only the resulting commands."""
    launch = read_inputs([folder]).launches[0]
    ranks = field(launch.environment, "launched_ranks", int, launch.cases[0].scene.ranks)
    launcher = [
        "{n}" if word == str(ranks) else str(word) for word in field(settings, "launcher", list)
    ]
    is_default = f"launcher: {launcher[0]}" in field(settings, "build", str) and launcher[1:] in (
        ["-n", "{n}"],
        ["--bind-to", "core", "-n", "{n}"] if launch.of_program else [],
    )
    program = settings.get("program", "")
    figure, higher_is_better = settings.get("figure", ("", False))
    record = Recipe(ranks).record() | {"launcher": [] if is_default else launcher}
    record |= {"own_options": settings["options"], "figure": figure}
    record |= {"variables": settings.get("the set's variables", {})}
    record |= {"higher_is_better": higher_is_better}
    return _read_recipe(record | {"program" if launch.of_program else "bench": program})


@dataclass(frozen=True)
class _Original:
    """One set of the sweep that is to be repeated, as its folder describes it."""

    recipe: Recipe
    asked: Asked
    settings: dict[str, Any]

    @staticmethod
    def read(folder: Path, name: str) -> "_Original":
        if not (folder / SETTINGS_FILE).is_file():
            raise UserError(f"'{folder}' is no sweep's folder: it has no {SETTINGS_FILE}")
        last_launch = max(map(launch_number, folder.glob("launch-*")), default=1)
        asked = Asked.of(folder) or Asked(last_launch)
        with reading(folder / SETTINGS_FILE):
            settings = dict(read_json(folder / SETTINGS_FILE))
            field(settings, "variables", dict)
            if "recipe" in settings:
                recipe = _read_recipe(settings["recipe"])
            else:
                recipe = _recipe_before_0_3(settings, folder)
            if recipe.ranks < 1 or not 1 <= asked.launches <= MOST_LAUNCHES:
                raise ValueError("its count of ranks or launches is out of range")
        copies = {name: os.path.abspath(folder / copy) for name, copy in asked.kept_files.items()}
        recipe = replace(
            recipe,
            name=name,
            options=with_files_replaced(recipe.options, copies),
            own_options=with_files_replaced(recipe.own_options, copies),
        )
        return _Original(recipe, asked, settings)


def _with_changes(recipe: Recipe, options: argparse.Namespace, rest: list[str]) -> Recipe:
    """Returns the original's recipe, with whatever the command line gives in place of its own."""
    if options.program and not recipe.program:
        raise UserError(f"'{options.again}' is a sweep of barrier-bench, so it takes no --program")
    if rest and recipe.program and not options.program:
        raise UserError(f"'{options.again}' is a sweep of a program, so it takes nothing after --")
    recipe = replace(
        recipe,
        ranks=options.ranks or recipe.ranks,
        launcher=words_of(options.launcher, "--launcher") or recipe.launcher,
        timeout_s=options.launch_timeout or recipe.timeout_s,
        options=recipe.options if options.program else rest or recipe.options,
        program=rest if options.program else recipe.program,
        figure=options.figure or recipe.figure,
        higher_is_better=options.higher_is_better if options.figure else recipe.higher_is_better,
    )
    words = words_by_set(options.set, "--set").get(recipe.name)
    return recipe if words is None else recipe.with_set(recipe.name, words)


def _with_variables(recipe: Recipe, inherited: dict[str, Any]) -> Recipe:
    """Adds the variables that the original `inherited` from its shell, and fills in withheld
    secrets from this shell."""
    variables = {name: str(value) for name, value in inherited.items()}
    for name, value in recipe.variables.items():
        if value == WITHHELD and name not in os.environ:
            raise UserError(f"the folder does not hold the secret {name}; set that variable first")
        variables[name] = os.environ[name] if value == WITHHELD else value
    words = (recipe.own_launcher or recipe.launcher) + recipe.options + recipe.own_options
    if any(WITHHELD in word for word in words + recipe.program):
        raise UserError(
            f"the folder does not hold a secret in `{shlex.join(words + recipe.program)}`; give "
            "those words anew, with --launcher, --set or --program"
        )
    return replace(recipe, variables=variables)


class Again:
    """Carries out --again, which repeats a stored sweep in a new folder."""

    def __init__(self, options: argparse.Namespace, rest: list[str]) -> None:
        source = options.again
        if options.out.resolve().is_relative_to(source.resolve()):
            raise UserError(f"--again only reads '{source}', so -o must name a folder outside it")
        folders = {each.name: each for each in set_folders(source)} or {"": source}
        self._originals = {name: _Original.read(each, name) for name, each in folders.items()}
        for name in words_by_set(options.set, "--set").keys() - folders.keys():
            raise UserError(f"--set names '{name}', but '{source}' has no such set")
        originals = list(self._originals.values())
        if len({bool(each.recipe.program) for each in originals}) > 1:
            raise UserError(f"'{source}' has sets of barrier-bench and of a program")
        recipes = [_with_changes(each.recipe, options, rest) for each in originals]
        self.recipes = [
            _with_variables(recipe, original.settings["variables"])
            for recipe, original in zip(
                with_own_launchers(recipes, options.set_launcher), originals
            )
        ]
        self.launches = options.launches or max(each.asked.launches for each in originals)
        self.budget_s = max(each.asked.budget_s for each in originals)
        self._source = source

    def _working_folder(self) -> str:
        """Returns the present working folder, unless only the original's has the files that
        relative paths name."""
        identities = filter(None, (each.asked.identity for each in self._originals.values()))
        names = [file.name for each in identities for file in each.files if file.role == "input"]
        for recipe in self.recipes:
            starts = [recipe.bench, *recipe.program[:1], *recipe.own_launcher[:1]]
            names += [word for word in starts + recipe.launcher[:1] if "/" in word]
        there = self.recipes[0].folder
        is_needed = any(
            os.path.exists(Path(there, name)) and not os.path.exists(name) for name in names
        )
        return there if is_needed else os.getcwd()

    def announce_and_enter(self) -> None:
        """Says what is about to run, before any of the folder's commands or plug-ins does."""
        folder = self._working_folder()
        launches = counted(self.launches, "launch", "launches")
        print_wrapped(f"About to run '{self._source}' again, in {folder}; {launches} of:")
        for recipe in self.recipes:
            public = recipe.record()
            words = [f"{name}={value}" for name, value in public["variables"].items()]
            words += public["own_launcher"] or public["launcher"] or ["mpiexec"]
            words += [] if any("{n}" in word for word in words) else ["-n", "{n}"]
            if not recipe.program:
                words += [recipe.bench or "barrier-bench", *public["options"]]
            elif recipe.own_options:
                words.append("barrier-run")
            command = shlex.join(
                word.replace("{n}", str(recipe.ranks))
                for word in words + public["own_options"] + public["program"]
            )
            print(printable(f"  {recipe.name}: {command}" if recipe.name else f"  {command}"))
        print(flush=True)
        os.chdir(folder)
        self.recipes = [replace(each, folder=folder) for each in self.recipes]

    def print_differences(self, folder: SweepFolder) -> None:
        original, now = self._originals[folder.set.name], folder.set.settings()
        found = [
            Difference(name, str(original.settings.get(name)).strip(), str(now[name]).strip())
            for name in ("host", "build", "launcher")
            if original.settings.get(name) != now[name]
        ]
        if before := original.asked.identity:
            others = differences(before, folder.identity_now([before]))
            found = list({each.name: each for each in found + others}.values())
        heading = (
            "what differs from the original:" if found else "nothing differs from the original"
        )
        if not before:
            heading = f"the original does not say which libraries it ran. Besides, {heading}"
        print_wrapped(folder.set.prefix + heading if folder.set.name else heading.capitalize())
        for line in in_words(found):
            print_wrapped(line, "  ")

"""What a launch of a user's program runs, in the form in which the benchmark records its own."""

import os
import re
import shlex
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from barrier_tools.files.identity import File
from barrier_tools.sweep.digests import (
    digest_of,
    option_files,
    possible_files,
    stamp_of,
    with_files_replaced,
)
from barrier_tools.sweep.launcher import ask
from barrier_tools.sweep.recipes import Recipe
from barrier_tools.sweep.variables import (
    timing_variables,
    withhold_from_variables,
    withhold_from_words,
    without_those_of_the_job,
)


def _file(role: str, path: str, sampled: bool = False) -> File:
    return File(role, os.path.basename(path), digest_of(path), os.path.abspath(path), sampled)


def _linked_libraries(program: str, variables: Mapping[str, str]) -> list[File]:
    """Returns the program's libraries, where the loader would find them now. A script has none."""
    listing = ask(["ldd", program], {**variables, "PATH": os.defpath}).stdout
    paths = re.findall(r"^\s*(?:\S+ => )?(/.*) \(0x\w+\)$", listing, re.MULTILINE)
    return [_file("library", path) for path in paths]


class ProgramIdentity:
    """A program's identity, which is taken before a launch and completed after it."""

    def __init__(
        self,
        recipe: Recipe,
        command: Mapping[str, Any],
        variables: Mapping[str, str],
        input_digest: str,
        known_outputs: Iterable[str],
    ) -> None:
        """`command` has the `launcher`'s words, the `program`'s path and the `machine`."""
        self._start_ns = time.time_ns()
        self._machine = command["machine"]
        libraries = _linked_libraries(command["program"], variables)
        own_files = option_files(recipe.own_options)
        self._files = [_file("program", command["program"]), *libraries]
        self._files += [
            _file("plug-in" if path.endswith(".so") else "input", path) for path in own_files
        ]
        if input_digest:
            self._files.append(File("input", "standard input", input_digest))

        own_variables = withhold_from_variables(without_those_of_the_job(recipe.variables))
        self._variables = timing_variables(variables) | own_variables
        if not any(each.name.startswith("libmpi") for each in libraries):
            # A script or an interpreter finds its MPI only as it runs, and then along this path.
            folders = filter(None, variables.get("LD_LIBRARY_PATH", "").split(":"))
            self._variables["LD_LIBRARY_PATH"] = ":".join(map(os.path.realpath, folders))
        own_options = with_files_replaced(
            recipe.own_options, {each: os.path.basename(each) for each in own_files}
        )
        words = {"launcher": command["launcher"], "options": own_options}
        words["arguments"] = recipe.program[1:]
        self._options = {
            name: shlex.join(withhold_from_words(texts)) for name, texts in words.items()
        }

        self._outputs = set(known_outputs)
        values = [each for each in self._variables.values() if re.search("[./]", each)]
        names = [
            name
            for name in possible_files(recipe.program[1:]) + values
            if name not in self._outputs
        ]
        self._stamps = {name: stamp_of(name) for name in names}
        self._inputs = [
            File("input", name, digest_of(name)) for name in names if self._stamps[name]
        ]

    def record(self, sampled: Sequence[str]) -> dict[str, Any]:
        """Returns the identity as it is stored. `sampled` are the libraries that the ranks were
        seen to load. A file that has changed during the launch is the program's output, and no
        input."""
        outputs = self._outputs | {
            name for name, old in self._stamps.items() if stamp_of(name) != old
        }
        files = self._files + [each for each in self._inputs if each.name not in outputs]
        known = {each.id for each in files}
        for path in sorted(sampled):
            if stamp_of(path) and os.stat(path).st_ctime_ns < self._start_ns:
                library = _file("library", path, sampled=True)
                if library.id not in known:
                    files.append(library)
        return {
            "files": [
                {key: value for key, value in each._asdict().items() if value} for each in files
            ],
            "options": self._options,
            "variables": self._variables,
            "machine": self._machine,
            "outputs": sorted(outputs),
        }

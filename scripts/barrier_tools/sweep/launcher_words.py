"""The words that start a set's ranks. Open MPI binds ranks by default and MPICH does not, so the
sweep settles the binding wherever its user has not."""

import os
import re
import shutil
from collections.abc import Mapping

from barrier_tools.cli import UserError
from barrier_tools.sweep.launcher import ask
from barrier_tools.sweep.recipes import Recipe

_BINDING_OPTION = re.compile("bind|map-by|rank-?file|cpu-?(set|list)")
_BINDING_VARIABLE = re.compile("(OMPI|PRTE)_MCA_.*binding_policy|HYDRA_BINDING")


def find_program(program: str, what: str, variables: Mapping[str, str]) -> str:
    found = shutil.which(os.path.expanduser(program), path=variables.get("PATH"))
    if found is None:
        raise UserError(f"cannot start {what} '{program}': there is no such program")
    return os.path.abspath(found)


def _binding(words: list[str], recipe: Recipe, variables: Mapping[str, str]) -> list[str]:
    """Returns the launcher's options for binding. The benchmark places its ranks itself. A
    program's ranks get a core each, unless --launcher says how it is usually started."""
    is_users_choice = (
        any(map(_BINDING_OPTION.search, words[1:]))
        or any(map(_BINDING_VARIABLE.fullmatch, variables))
        or re.search(r"--placement[ =]\S*launcher", " ".join(recipe.options + recipe.own_options))
    )
    to_cores = recipe.program and not recipe.launcher
    name = os.path.basename(words[0])
    if is_users_choice:
        return []
    if name == "srun":
        return ["--cpu-bind=cores"] if to_cores else []
    if not name.startswith(("mpiexec", "mpirun", "orterun", "prterun")):
        return []
    version = ask([words[0], "--version"], variables).stdout
    is_open_mpi = re.search("Open MPI|OpenRTE|PRRTE", version)
    if to_cores and (is_open_mpi or "HYDRA" in version):
        return ["--bind-to", "core"]
    return ["--bind-to", "none"] if is_open_mpi else []


def launcher_words(recipe: Recipe, version: str, variables: Mapping[str, str]) -> list[str]:
    """Returns the words that go before the program. `version` is what barrier-bench --version
    prints, which names the launcher of its build."""
    first, *rest = recipe.own_launcher or recipe.launcher or [version.split("launcher: ")[-1]]
    words = [os.path.expanduser(first.strip()), *rest]
    find_program(words[0], "the launcher", variables)
    words[1:1] = _binding(words, recipe, variables)
    if not any("{n}" in word for word in words):
        words += ["-n", "{n}"]
    return [word.replace("{n}", str(recipe.ranks)) for word in words]

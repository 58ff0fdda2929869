"""Launches under the drop-in, and what its --verbose report says."""

import re

import pytest
from conftest import BUILD, RUN, SANITIZED, mpiexec, succeeds

SEMANTICS = BUILD / "tests/semantics"
TWO_NODES = {"MPIR_CVAR_NUM_CLIQUES": "2"}
sanitizer_first = pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")


def program(scenario, options=""):
    return [RUN, "--verbose", *options.split(), SEMANTICS, *scenario.split()]


def play(scenario, options="", ranks=2, env=None):
    return succeeds(mpiexec(ranks, *program(scenario, options), env=env)).stderr


def replacements(report):
    """The name, barriers, communicators and ranks of each."""
    pattern = r"preload: (\S+) ran (\d+) barriers? on (\d+) communicators? of (\d+) ranks"
    return sorted((name, *map(int, counts)) for name, *counts in re.findall(pattern, report))


def counts(report):
    return sorted(each[1:] for each in replacements(report))


def falls_back(report, cause):
    return not replacements(report) and report.count("warning") == 1 and cause in report

"""Runs real sweeps, of a program or of the barrier in changing.cpp, and reads what they stored."""

import json

from conftest import BUILD, run

SWEEP, COMPARE, PLOT = (BUILD / f"barrier-{tool}" for tool in ("sweep", "compare", "plot"))
GOOD, SLOW, CRASH = (BUILD / f"tests/{name}.so" for name in ("good", "slow", "crash"))
BRIEF = ["--rounds", "3", "--min-time", "100us"]


def sweep(folder, *words, launches=2, ranks=1, options=("-a", "changing"), **how):
    """Keywords in capitals are environment variables."""
    env = {name: str(how.pop(name)) for name in list(how) if name[0].isupper()}
    own = ["-n", ranks, "-o", "study", "--launches", launches, "--launch-timeout", 100]
    rest = [] if "--program" in words else ["--", *options, *BRIEF]
    return run(SWEEP, *own, *words, *rest, cwd=folder, env=env, **how)


def with_plugin(name, plugin):
    return ["--set", f"{name}=--plugin '{plugin}'"]


def gate(folder, *options):
    return run(COMPARE, "study", "--fail-above", "5", *options, cwd=folder)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def records(folder):
    paths = sorted(folder.glob("study/*/launch-???.json"))
    return [json.loads(path.read_text())["barrier_program"] for path in paths]


def logs(folder):
    return [path.read_text() for path in sorted(folder.glob("study/*/launch-???.log"))]


def stored_text(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())

"""Which environment variables a launch records, and which text it never does. The rules are in
variables.txt, which the benchmark is built with too."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

WITHHELD = "(withheld)"


def _rule(name: str) -> re.Pattern[str]:
    """One expression for all the lines of variables.txt that start with `name`."""
    lines = Path(__file__).with_name("variables.txt").read_text().splitlines()
    expressions = [line.partition(" ")[2] for line in lines if line.startswith(f"{name} ")]
    return re.compile("|".join(expressions), re.IGNORECASE)


_AFFECTS_TIMING, _OF_THE_JOB, _SECRET = map(_rule, ("affects_timing", "of_the_job", "secret"))


def _is_secret(name: str, value: str) -> bool:
    """A small count or a file's name is no secret, even after --key-size or --key-file."""
    is_plain = re.fullmatch(r"\d{0,4}", value) or os.path.isfile(value)
    return not is_plain and bool(_SECRET.search(f"{name}={value}"))


def without_those_of_the_job(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if not _OF_THE_JOB.search(f"{name}={value}")
    }


def timing_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that may affect timing. Left out are secrets, and what belongs to one
    job or machine: the job's own variables, and folders."""
    return {
        name: value
        for name, value in without_those_of_the_job(variables).items()
        if _AFFECTS_TIMING.search(f"{name}={value}")
        and not _SECRET.search(f"{name}={value}")
        and (not value.startswith("/") or os.path.isfile(value))
    }


def withhold_from_variables(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: WITHHELD if _is_secret(name, value) else value for name, value in variables.items()
    }


def withhold_from_words(words: Sequence[str]) -> list[str]:
    """Replaces the secrets in a command, as in `--token=x`, `--token x` and a launcher's `-genv
    TOKEN x`."""

    def public(before: str, word: str) -> str:
        name, equals, value = word.partition("=")
        if equals and re.fullmatch(r"[-\w.]+", name):
            return f"{name}={WITHHELD}" if _is_secret(name, value) else word
        is_value = re.fullmatch(r"-[-\w.]+|[A-Z_\d]+", before) and not word.startswith("-")
        return WITHHELD if _is_secret(before if is_value else "", word) else word

    return [public(before, word) for before, word in zip(["", *words], words)]

"""Describes the machine and the MPI library on which launches ran."""

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

from barrier_tools.files.records import field, reading
from barrier_tools.files.results import Launch

# These fields differ between any two launches.
_INCIDENTAL = {"seed", "timer_cost_ns", "throttled_periods", "mpi_version_text", "command"}
# The boundaries follow from the topology and the placement.
_INCIDENTAL |= {"boundaries"}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def describe(launches: Sequence[Launch]) -> dict[str, str]:
    """Returns each field's value, or all its values if the launches differ."""
    values: dict[str, dict[str, None]] = {}
    for launch in launches:
        for key, value in (launch.environment | {"host": launch.host or None}).items():
            if key in _INCIDENTAL or value is None:
                continue
            for name, item in value.items() if isinstance(value, dict) else [(key, value)]:
                values.setdefault(name, {})[_text(item)] = None
    return {key: " | ".join(texts) for key, texts in values.items()}


def command(launch: Launch) -> str:
    words = launch.environment.get("command", "")
    return shlex.join(map(str, words)) if isinstance(words, list) else _text(words)


def platform(launch: Launch) -> str:
    """Names the MPI library and the machine. Launches of different platforms are never pooled."""
    fields = launch.environment
    parts = [library(launch), _text(fields.get("cpu", "")), _text(fields.get("topology", ""))]
    return ", ".join(filter(None, parts))


def library(launch: Launch) -> str:
    fields = launch.environment
    return " ".join(_text(fields.get(key, "")) for key in ("mpi_library", "mpi_version")).strip()


def origin(launches: Sequence[Launch]) -> list[str]:
    """Returns the date of the first launch, the hosts, and the MPI library."""
    hosts = " ".join(sorted({launch.host for launch in launches if launch.host}))
    first = launches[0]
    # A user's program does not say which MPI it is, but its library's file does.
    files = first.identity.files if first.identity else ()
    mpi = next((file.path for file in files if re.match(r"libmpi(ch|_abi)?\.so", file.name)), "")
    return [
        min((launch.date for launch in launches if launch.date), default=""),
        hosts,
        library(first) or mpi,
    ]


def boundaries(launch: Launch, placement: str) -> dict[str, int]:
    """Returns, for each part of the machine, the most ranks that fit into one such part. Under
    "second threads" stand the most ranks that each get a core."""
    with reading(launch.path):
        if recorded := field(launch.environment, "boundaries", dict, {}):
            return {part: int(most) for part, most in field(recorded, placement, dict, {}).items()}
    # A file that records no boundaries still counts the machine's parts. Those counts give the
    # boundaries if the ranks fill a regular machine from its start.
    topology = _text(launch.environment.get("topology", ""))
    counts = {part: int(count) for count, part in re.findall(r"(\d+) (.+?)s?(?:, |$)", topology)}
    cores, threads = counts.pop("core", 0), counts.pop("thread", 0)
    has_all = launch.environment.get("allowed_cpus", "") in ("", f"0-{threads - 1}")
    if placement != "compact" or not cores or threads % cores or not has_all:
        return {}
    if re.search("--cpus|--core-kind", command(launch)):
        return {}
    found = {
        part: cores // count for part, count in counts.items() if count > 1 and cores % count == 0
    }
    return found | ({"second threads": cores} if threads > cores else {})

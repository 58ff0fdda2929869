"""What a launch ran: its files, options, variables and machine. Resuming, pooling, comparing and
repeating all ask `differences` whether two launches ran the same."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from barrier_tools.cli import listed
from barrier_tools.files.records import field as read_field

_UNSET = "unset"


class File(NamedTuple):
    """One file that a launch ran or read, with an id of its content."""

    # "program", "library", "plug-in" or "input".
    role: str
    name: str
    id: str
    # The path is only shown. The same file in another place is no difference.
    path: str = ""
    # True if the file was found by sampling running processes. Another launch may have loaded it
    # too, between two samples.
    sampled: bool = False

    @property
    def title(self) -> str:
        """The files of two launches are compared if they have the same title."""
        if self.role == "library":
            return re.sub(r"(?<=\.so)\.[\d.]+$", "", self.name)
        return "the program" if self.role == "program" else f"the {self.role} '{self.name}'"

    def __str__(self) -> str:
        return f"{self.id:.12} ({self.path})" if self.path else f"{self.id:.12}"


@dataclass(frozen=True)
class Identity:
    """What a launch ran, and with which settings. Launches are pooled only if these agree."""

    files: tuple[File, ...]
    # Options, variables, and the processor and topology, by name.
    settings: tuple[tuple[str, str], ...]
    # The JSON object that the identity was read from.
    record: Mapping[str, Any] = field(compare=False, repr=False)

    @staticmethod
    def read(record: Any) -> "Identity | None":
        """Returns None for a launch of a release before 0.3.0, which recorded no identity."""
        if not record:
            return None
        files = tuple(
            File(
                read_field(each, "role", str),
                read_field(each, "name", str),
                read_field(each, "id", str, ""),
                read_field(each, "path", str, ""),
                read_field(each, "sampled", bool, False),
            )
            for each in read_field(record, "files", list)
        )
        parts = [read_field(record, key, dict, {}) for key in ("options", "variables", "machine")]
        settings = tuple((name, str(value)) for part in parts for name, value in part.items())
        return Identity(files, settings, record)

    @cached_property
    def files_by_title(self) -> dict[str, list[File]]:
        found = defaultdict(list)
        for file in self.files:
            found[file.title].append(file)
        return dict(found)


class Difference(NamedTuple):
    """One thing in which two launches differ."""

    name: str
    old: str
    new: str
    is_library: bool = False


def _file_differences(old: Identity, new: Identity) -> Iterator[Difference]:
    for title in old.files_by_title | new.files_by_title:
        before, after = (each.files_by_title.get(title, []) for each in (old, new))
        gone, added = (
            [file for file in one if all(file.id != each.id for each in other)]
            for one, other in ((before, after), (after, before))
        )
        if (gone and added) or not all(file.sampled for file in gone + added):
            texts = (", ".join(map(str, files)) or _UNSET for files in (gone, added))
            yield Difference(title, next(texts), next(texts), (gone + added)[0].role == "library")


def differences(old: Identity, new: Identity) -> list[Difference]:
    """Lists what differs between two identities. Libraries come last, since there may be dozens."""
    before, after = dict(old.settings), dict(new.settings)
    found = [
        Difference(name, before.get(name, _UNSET), after.get(name, _UNSET))
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    return found + sorted(_file_differences(old, new), key=lambda each: each.is_library)


def in_words(found: Sequence[Difference]) -> list[str]:
    """Returns a line for each difference, but libraries that only one side loaded share a line."""
    only_old = [each for each in found if each.is_library and each.new == _UNSET]
    only_new = [each for each in found if each.is_library and each.old == _UNSET]
    lines = [
        f"{difference.name}: {difference.old} -> {difference.new}"
        for difference in found
        if difference not in only_old + only_new
    ]
    for words, libraries in (("no longer loaded", only_old), ("newly loaded", only_new)):
        if libraries:
            lines.append(f"{words}: {listed([each.name for each in libraries], 12)}")
    return lines


def in_a_sentence(found: Sequence[Difference]) -> str:
    lines = in_words(found)
    if len(lines) > 6:
        lines[6:] = [f"and {len(lines) - 6} more"]
    return "; ".join(lines)

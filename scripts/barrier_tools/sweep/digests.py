"""The files that a command names, and digests of them."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from itertools import pairwise


def stamp_of(path: str) -> tuple[int, ...]:
    """Returns a value that changes whenever the file is written or replaced. It is empty if there
    is no such file."""
    if not os.path.isfile(path):
        return ()
    status = os.stat(path)
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


@cache
def _digest(path: str, stamp: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            # Files of /proc have no size, and another content each time.
            while stamp[0] and (chunk := file.read(1 << 20)):
                digest.update(chunk)
    except PermissionError:
        return "unreadable"
    return digest.hexdigest()[:16]


def digest_of(path: str) -> str:
    """Returns the file's digest, or "" if there is no such file. A file is read again only if it
    has changed."""
    stamp = stamp_of(path)
    return _digest(path, stamp) if stamp else ""


def possible_files(words: Iterable[str]) -> list[str]:
    """Returns all that might name a file: each word, and the parts of words such as --in=a,b or -ia
    or @a."""
    names = []
    for word in words:
        value = word.partition("=")[2]
        names += [word, value, *(value or word).split(","), word.removeprefix("@")]
        if word.startswith("-") and not word.startswith("--"):
            names.append(word[2:])
    return list(filter(None, dict.fromkeys(names)))


def option_files(options: Iterable[str]) -> list[str]:
    """The files that barrier-bench's or barrier-run's options name for reading."""
    words = []
    for word in options:
        words += word.split("=", 1) if word.startswith("--") else [word]
    flags = ("--plugin", "--tuning", "--latencies")
    return [word for flag, word in pairwise(words) if flag in flags and os.path.isfile(word)]


def with_files_replaced(options: Iterable[str], replacements: dict[str, str]) -> list[str]:
    """The options, with each path that is in `replacements` exchanged, in --flag=path too."""

    def replaced(word: str) -> str:
        flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        return flag + equals + replacements.get(value, value)

    return list(map(replaced, options))

"""Reads users' JSON files and their fields, with errors that name the file and the cause."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from barrier_tools.cli import UserError

MOST_BYTES = 256 << 20

T = TypeVar("T")


def read_json(path: Path, take: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """Parses a file. If `take` is given, each JSON object is replaced by what `take` returns for
    it."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is over the limit of {MOST_BYTES >> 20} MiB")
    content = path.read_bytes()
    if not content or content.isspace():
        raise ValueError("the file is empty")
    try:
        return json.loads(content, object_hook=take)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"it is cut short or is not JSON in Unicode ({error})") from error


def field(record: Any, key: str, kind: type[T], default: T | None = None) -> T:
    """Returns `record[key]`, which must be of type `kind`. It may be missing only if there is a
    `default`."""
    value = record.get(key) if isinstance(record, dict) else None
    if value is None and default is not None:
        return default
    if not isinstance(value, kind):
        raise ValueError(f"the field '{key}' is missing or of the wrong type")
    return value


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what goes wrong inside into one message that names the file."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot read '{path}': {error.strerror}") from error
    except (ValueError, OverflowError, TypeError, LookupError) as error:
        raise UserError(f"cannot read '{path}': {error}") from error

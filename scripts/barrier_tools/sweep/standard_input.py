"""The sweep's standard input, which each launch of a user's program gets from its start."""

import hashlib
import os
import select
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from barrier_tools.cli import UserError, note

MOST_PIPED_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20


def _is_readable(within_s: float) -> bool:
    """Whether standard input has data, or its end, within so many seconds."""
    return bool(select.select([0], [], [], within_s)[0])


class StandardInput:
    """A file is read where it is, a pipe's content is kept in a temporary file, and a terminal
    gives nothing. A pipe may stay open and silent for ever, as under ssh, so that is not waited
    for: launches get a silent pipe too, until `has_arrived`."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._start = 0
        self._is_silent = False
        # The digest is empty if there is no input.
        self.digest = ""
        mode = os.fstat(0).st_mode if os.path.exists("/proc/self/fd/0") else 0
        if stat.S_ISREG(mode):
            self._use(open(0, "rb", buffering=0, closefd=False), os.lseek(0, 0, os.SEEK_CUR))
        elif stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
            self._is_silent = True
            _is_readable(within_s=1)
            self.take_what_has_arrived()

    def _use(self, file: IO[bytes], start: int) -> None:
        """Takes `file`, from the offset `start`, as every launch's input, and notes its digest."""
        self._file, self._start = file, start
        file.seek(start)
        digest = hashlib.sha256()
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
        self.digest = digest.hexdigest()[:16] if file.tell() > start else ""

    def has_arrived(self) -> bool:
        return self._is_silent and _is_readable(within_s=0)

    def take_what_has_arrived(self) -> None:
        if not self.has_arrived():
            return
        self._is_silent, has_said = False, False
        kept = tempfile.TemporaryFile()
        while chunk := os.read(0, _CHUNK_BYTES):
            kept.write(chunk)
            if kept.tell() > MOST_PIPED_BYTES:
                raise UserError("a pipe may bring 1 GiB of standard input; give a file, with <")
            if not has_said and (has_said := not _is_readable(within_s=2)):
                note("waiting for the end of standard input, which each launch is to get whole")
        self._use(kept, 0)

    @contextmanager
    def for_a_launch(self) -> Iterator[int | None]:
        """Gives the file descriptor that a launch is to read, or None if there is no input."""
        if self._is_silent:
            reading_end, writing_end = os.pipe()
            with open(reading_end), open(writing_end, "w"):
                yield reading_end
        elif self._file:
            os.lseek(self._file.fileno(), self._start, os.SEEK_SET)
            yield self._file.fileno()
        else:
            yield None

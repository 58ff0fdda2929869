"""Runs one launch, and sees to it that it ends."""

import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from barrier_tools.cli import UserError

_SECONDS_TO_END = 10


@dataclass(frozen=True)
class Outcome:
    # The launcher's, or None if it had to be ended.
    status: int | None
    seconds: float
    output: str

    @property
    def failure(self) -> str:
        if self.status is None:
            return f"it took over --launch-timeout ({self.seconds:g} s)"
        return f"the launcher ended with status {self.status}" if self.status else ""

    def lines_after(self, prefix: str) -> list[str]:
        return [line.partition(prefix)[2] for line in self.output.splitlines() if prefix in line]


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def run_launch(
    command: list[str],
    variables: dict[str, str],
    log: Path,
    timeout_s: float,
    lock: int | None = None,
) -> Outcome:
    """The launcher inherits `lock`, so that it keeps the folder even if the sweep is killed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with log.open("wb") as output:
        start = time.monotonic()
        try:
            process = subprocess.Popen(
                command,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[] if lock is None else [lock],
            )
        except OSError as error:
            log.unlink()
            raise UserError(
                f"cannot start the launcher '{command[0]}': {error.strerror}"
            ) from error
    # A wait with a time-out polls, and would round the launch's time up by as much as 50 ms.
    timer = threading.Timer(timeout_s, _end, [process])
    timer.start()
    try:
        status = process.wait()
        seconds = time.monotonic() - start
    finally:
        timer.cancel()
        _end(process)
    text = log.read_text(errors="replace")
    return Outcome(status, seconds, text) if seconds < timeout_s else Outcome(None, timeout_s, text)

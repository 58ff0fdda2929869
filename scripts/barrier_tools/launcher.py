"""Runs one launch, and sees to it that it ends."""

import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from barrier_tools.cli import ERROR_PREFIX, UserError

_SECONDS_TO_END = 10


@dataclass(frozen=True)
class Outcome:
    """What to tell the user if the launch left no result."""

    explanation: str
    # barrier-bench turned its options down, and would do so again.
    refused: bool = False


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def run_launch(
    command: list[str], variables: dict[str, str], log: Path, timeout_s: float, lock: int
) -> Outcome:
    """The launcher inherits `lock`, so that it keeps the folder even if the sweep is killed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock],
            )
        except OSError as error:
            log.unlink()
            raise UserError(
                f"cannot start the launcher '{command[0]}': {error.strerror}"
            ) from error
    try:
        status = process.wait(timeout_s)
    except subprocess.TimeoutExpired:
        return Outcome(f"it took over --launch-timeout ({timeout_s:g} s)")
    finally:
        _end(process)

    lines = log.read_text(errors="replace").splitlines()
    errors = [line.partition(ERROR_PREFIX)[2] for line in lines if ERROR_PREFIX in line]
    if errors:
        return Outcome(errors[-1], refused=status == 2)
    return Outcome(f"the launcher ended with status {status} and left no finished result")

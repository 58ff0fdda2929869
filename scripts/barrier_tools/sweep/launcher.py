"""Runs one launch, sees to it that it ends, and tells whether anything else has disturbed it."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from barrier_tools.cli import UserError

CUT_SHORT = "it was cut short by a signal"
SUSPENDED = "it was suspended"

_SECONDS_TO_END = 10
_LONGEST_TICK_S = 0.25
# A frozen control group gets no signal. It shows only in a tick that comes this late.
_FROZEN_AFTER_S = 1.5
# Hydra's words and Slurm's for a job that somebody else has ended.
_ENDED_FROM_OUTSIDE = re.compile(r"\] Sending Ctrl-C to processes|\*\*\* .* CANCELLED AT .* DUE TO")


@dataclass(frozen=True)
class Outcome:
    """How one launch ended."""

    # The launcher's exit status, or None if the launcher had to be ended.
    status: int | None
    seconds: float
    output: str
    # What disturbed the launch from outside, if anything. Neither the time nor a failure is then
    # the program's own.
    disturbance: str = ""
    # What a user's program ran. The benchmark records its own.
    identity: Mapping[str, Any] = field(default_factory=dict)

    @property
    def failure(self) -> str:
        if self.status is None:
            return f"it took over --launch-timeout ({self.seconds:g} s)"
        return f"the launcher ended with status {self.status}" if self.status else ""

    def lines_after(self, prefix: str) -> list[str]:
        return [line.partition(prefix)[2] for line in self.output.splitlines() if prefix in line]


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Asks the launcher to end, and kills it if it does not."""
    process.terminate()
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class _Watch(threading.Thread):
    """Ends a launch that takes too long, and notices a suspension. This is a thread of its own,
    since a wait with a time-out polls, and would round the launch's time up by as much as 50 ms."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", timeout_s: float, tick: Callable[[], str]
    ) -> None:
        super().__init__(daemon=True)
        self._process, self._timeout_s, self._tick = process, timeout_s, tick
        self.is_over = threading.Event()
        self.disturbance = ""

    def run(self) -> None:
        deadline, pause_s = time.monotonic() + self._timeout_s, 0.01
        while True:
            before = time.clock_gettime(time.CLOCK_BOOTTIME)
            is_over = self.is_over.wait(max(min(pause_s, deadline - time.monotonic()), 0))
            if time.clock_gettime(time.CLOCK_BOOTTIME) - before > _FROZEN_AFTER_S:
                self.disturbance = SUSPENDED
            if is_over:
                return
            if (cause := self._tick()) or time.monotonic() >= deadline:
                self.disturbance = cause or self.disturbance
                return _end(self._process)
            pause_s = min(1.5 * pause_s, _LONGEST_TICK_S)


def _wait(process: "subprocess.Popen[bytes]", watch: _Watch) -> int:
    """Waits for the launcher's exit status, and notes if the launcher was suspended meanwhile."""
    # Linux keeps only a child's last change of state, so a short stop may show only as its end.
    changes = os.WEXITED | os.WSTOPPED | os.WCONTINUED
    try:
        event = os.waitid(os.P_PID, process.pid, changes | os.WNOWAIT)
        if event and event.si_code in (os.CLD_STOPPED, os.CLD_CONTINUED):
            watch.disturbance = SUSPENDED
    except ChildProcessError:
        pass  # The watch has ended it.
    return process.wait()


def run_launch(
    command: list[str],
    variables: dict[str, str],
    log: Path,
    timeout_s: float,
    lock: int | None = None,
    standard_input: int | None = None,
    tick: Callable[[], str] = lambda: "",
) -> Outcome:
    """Runs `command` with its output in `log`. The launcher inherits `lock`, so that it keeps the
    folder even if the sweep is killed. `tick` is called a few times a second, and may return a
    cause to end the launch."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    continued: list[int] = []
    signal.signal(signal.SIGCONT, lambda number, _frame: continued.append(number))
    with log.open("wb") as output:
        start = time.monotonic()
        try:
            process = subprocess.Popen(
                command,
                env=variables,
                stdin=subprocess.DEVNULL if standard_input is None else standard_input,
                stdout=output,
                stderr=output,
                pass_fds=[] if lock is None else [lock],
            )
        except OSError as error:
            log.unlink()
            raise UserError(
                f"cannot start the launcher '{command[0]}': {error.strerror}"
            ) from error
    watch = _Watch(process, timeout_s, tick)
    try:
        watch.start()
        status = _wait(process, watch)
        seconds = time.monotonic() - start
    finally:
        watch.is_over.set()
        _end(process)
    watch.join()
    text = log.read_text(errors="replace")
    disturbance = watch.disturbance or (SUSPENDED if continued else "")
    if seconds >= timeout_s:
        return Outcome(None, timeout_s, text, disturbance)
    was_signalled = -status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    if was_signalled or _ENDED_FROM_OUTSIDE.search(text):
        disturbance = disturbance or CUT_SHORT
    return Outcome(status, seconds, text, disturbance)


def ask(words: list[str], variables: Mapping[str, str]) -> "subprocess.CompletedProcess[str]":
    """Runs a program that starts no ranks, for what it prints."""
    return subprocess.run(
        words,
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )

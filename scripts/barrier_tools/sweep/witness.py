"""The sweep's side of `barrier-run --witness`, through which each rank of a user's program is
started. bench/drop_in/witness.h says why."""

import os
import re
import time
import uuid
from collections import Counter
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from barrier_tools.sweep.launcher import CUT_SHORT, SUSPENDED, Outcome

NO_WORD = "no rank was heard to begin; the launcher must pass on the ranks' standard error"


def _read(path: str) -> str:
    """Reads a file of /proc, or returns "" if its process has ended."""
    try:
        return os.fsdecode(Path(path).read_bytes())
    except OSError:
        return ""


def _descendants(process: str) -> list[str]:
    children = _read(f"/proc/{process}/task/{process}/children").split()
    return children + [each for child in children for each in _descendants(child)]


class Witness:
    """Starts the ranks of one launch under witnesses, and reads what those report."""

    def __init__(self, barrier_run: Path) -> None:
        self._words = [str(barrier_run), "--witness", f"witness-{uuid.uuid4().hex[:12]}"]
        self._process = ""
        self._start = time.monotonic()
        self._next_look_s = 0.0
        # The libraries that one rank and its children were seen to have mapped.
        self.sampled: set[str] = set()

    def command(self, words: list[str]) -> list[str]:
        return self._words + ["_" + quote(os.fsencode(word)) for word in words]

    def sample_libraries(self) -> None:
        """Notes the libraries that one rank has mapped. It looks ever more seldom, so that a long
        launch is hardly disturbed. Ranks on other hosts are not seen."""
        seconds = time.monotonic() - self._start
        if seconds < self._next_look_s:
            return
        self._next_look_s = 1.4 * seconds
        if not self._process:
            start = "\0".join(self._words)
            processes = filter(str.isdigit, os.listdir("/proc"))
            found = (
                process
                for process in processes
                if _read(f"/proc/{process}/cmdline").startswith(start)
            )
            self._process = next(found, "")
        for process in _descendants(self._process) if self._process else []:
            mappings = _read(f"/proc/{process}/maps")
            self.sampled.update(re.findall(r"^\S+ r-xp (?:\S+ +){3}(/.*)$", mappings, re.M))

    def judge(self, outcome: Outcome, log: Path) -> Outcome:
        """Takes the witnesses' lines out of the output and the log, and draws the conclusion: a
        launch has ended well only if every rank that began has ended by itself, without a pause."""
        lines = rf"{self._words[-1]} (\w+) ?(\d*)\r?\n"
        log.write_bytes(re.sub(lines.encode(), b"", log.read_bytes()))
        events = re.findall(lines, outcome.output)
        outcome = replace(outcome, output=re.sub(lines, "", outcome.output))
        count = Counter(event for event, _ in events)
        # A launcher ends the other ranks when one fails, so then their signals say nothing.
        if outcome.status != 0 or outcome.disturbance:
            return outcome
        if count["interrupted"] or count["ended"] < count["began"]:
            return replace(outcome, disturbance=CUT_SHORT)
        if worst := max((int(status or 0) for _, status in events), default=0):
            return replace(outcome, status=worst)
        if not count["began"]:
            return replace(outcome, disturbance=NO_WORD)
        return replace(outcome, disturbance=SUSPENDED if count["suspended"] else "")

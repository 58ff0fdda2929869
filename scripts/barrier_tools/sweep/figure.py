"""The figure that a user's program prints, as --figure picks it from the output."""

import math
import re
from typing import NamedTuple

# The drop-in writes a whole line at once, which may land within one of the program's.
_OUR_LINES = re.compile(r"barrier-bench preload: .*\n?")
# Fortran writes 1.5D+03.
_NUMBER = re.compile(r"(?:(?<![\w.])[-+−])?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?")
# Between digits, each of these may be part of one number: 1,9 or 1'020 or 1:30 or 0x1.8p-7.
_JOINT = "(?:[,:'’_\u00a0\u2009\u202f]|[pPqQ]?[-+]|\\.)"


class Figure(NamedTuple):
    """The number that --figure found in a program's output, and the line that held it."""

    value: float
    line: str


def _whole_number(output: str, match: re.Match[str], span: tuple[int, int]) -> str:
    """Returns the number that `span` is, or is a part of. The text is empty if it is not certain
    where that number begins and ends."""
    start, end = span
    line_start = output.rfind("\n", 0, start) + 1
    numbers = []
    for number in _NUMBER.finditer(output, line_start):
        if number.start() >= end:
            break
        if number.end() > start:
            numbers.append(number)
    if len(numbers) != 1:
        return ""
    (number,) = numbers
    if (output[start : number.start()] + output[number.end() : end]).strip().strip("."):
        return ""
    first, last = number.span()
    before = re.compile(rf"\d({_JOINT}?)\Z").search(output, max(first - 3, 0), first)
    after = re.compile(rf"({_JOINT})\d").match(output, last)
    spelt_out = re.sub(r"(?<!\\)(\[.*?\]|\{.*?\}|\(\?:|\+)", "", match.re.pattern)
    for joint in filter(None, (before, after)):
        # A pattern that spells the joint out, as for a line of a CSV file, has settled the doubt.
        is_matched = match.start() <= joint.start(1) and joint.end(1) <= match.end()
        if not (is_matched and joint[1].strip(".") and joint[1] in spelt_out):
            return ""
    return number[0]


def figure_in_output(pattern: str, output: str) -> Figure:
    """Reads the figure from the last match of `pattern`: from its first group, or else from all of
    it. Raises ValueError with the cause."""
    output = _OUR_LINES.sub("", output)
    matches = list(re.finditer(pattern, output, re.MULTILINE))
    if not matches:
        raise ValueError("it printed nothing that --figure matches")
    match = matches[-1]
    group = next((index for index, text in enumerate(match.groups(), 1) if text), 0)
    start, end = match.span(group)
    line = output[output.rfind("\n", 0, start) + 1 : end] + output[end:].partition("\n")[0]
    line = line.strip()[-200:]
    number = _whole_number(output, match, (start, end))
    value = float(re.sub("[dD]", "e", number).replace("−", "-") or 0)
    if 0 < value < math.inf:
        return Figure(value, line)
    found = f"--figure matches '{match[group]:.60}' in '{line}'"
    if number or not re.search(r"\d", match[group]):
        raise ValueError(f"{found}, which is no positive number")
    raise ValueError(
        f"{found}, which is not one whole number such as 1020.5 or 1.2e-3. If a comma or colon "
        "there parts two numbers, put it in the pattern, outside the group"
    )

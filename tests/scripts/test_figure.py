"""--figure reads the program's own whole number, or none."""

import random

import pytest

from barrier_tools.sweep.figure import figure_in_output

SECONDS = r"([0-9.]+) s"


@pytest.mark.parametrize(
    "pattern, output, value",
    [
        (SECONDS, "read 0; 1.10E-02 s", 0.011),
        (SECONDS, "1.5D+03 s", 1500),
        (r"time ([0-9.]+)", "time 1.5D+03", 1500),
        (r"time (\d+)", "time 12.75 s", 12.75),
        (r".*([0-9.]+) s", "took 12.75 s", 12.75),
        (r"(\d+) s", "took .5 s", 0.5),
        (r"time ([0-9.]+)", "The time 2.5.\nBye", 2.5),
        (r"time(.*)s", "time  +2.5 s\r\n", 2.5),
        (SECONDS, "step-5 s", 5),
        (SECONDS, "8 123.5 s", 123.5),
        (r"^4,([0-9.]+),", "2,9,9\n4,1.5,7\n", 1.5),
        (r"rank 0:([0-9.]+)", "rank 0:1.5", 1.5),
        (r"\d+", "first 1, last 22", 22),
    ],
)
def test_a_number_is_read_whole(pattern, output, value):
    assert figure_in_output(pattern, output).value == value


@pytest.mark.parametrize(
    "pattern, output",
    [(SECONDS, f"took {text} s") for text in "1,9 1,020.5 1'020 1_000 1:23.5 1.2.3 1.5-103".split()]
    + [(SECONDS, "1\u202f020.5 s"), (SECONDS, "0x1.8p-7 s"), (SECONDS, "-0.5 s"), (SECONDS, "0 s")]
    + [(r"time ([0-9.]+)", "time 1,9"), (r"([0-9.,]+) s", "1,020 s"), (r"is (\S+)", "is inf")]
    + [(r"(\d+ \d+)", "1 2"), (r"time (\S+)", "time 5ms"), (r"time (\d)", "time 1e999")],
)
def test_what_may_be_part_of_another_number_is_refused_with_its_line(pattern, output):
    with pytest.raises(ValueError) as refusal:
        figure_in_output(pattern, f"before\n{output}\nafter")
    assert f"in '{output}'" in str(refusal.value)


def test_the_drop_ins_lines_are_not_searched_even_within_a_line():
    ours = "barrier-bench preload: counter ran; set-up took 0.6 ms\n"
    assert figure_in_output(r"took ([0-9.]+) ms", f"took 1{ours}2.5 ms\n{ours}") == (
        12.5,
        "took 12.5 ms",
    )
    with pytest.raises(ValueError, match="printed nothing"):
        figure_in_output(r"took ([0-9.]+) ms", ours)


def test_no_format_and_no_loose_pattern_gives_another_number():
    chance, read = random.Random(1), 0
    for _ in range(3000):
        value = round(10 ** chance.uniform(-2, 7), 3)
        text = format(value, chance.choice([".3f", ".9e", ".9E", ",.3f", "_.3f", ".12g"]))
        text = text.replace(*chance.choice(["..", ".,", "ED", "ed"]))
        digits = chance.choice([r"\d+", r"[0-9.]+", r"\d+\.\d+", r"\S+", r"[\d,.]+", r"\d"])
        pattern = chance.choice([f"t = ({digits})", f"({digits}) s", f"t.*({digits}).*s"])
        try:
            assert figure_in_output(pattern, f"t = {text} s").value == pytest.approx(value)
            read += 1
        except ValueError:
            pass
    assert read > 1000

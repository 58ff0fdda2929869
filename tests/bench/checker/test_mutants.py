"""verify, on our own counter barriers with one slip each.

A seeded sample of them runs by default. BARRIER_BENCH_MUTANTS=all runs all.
"""

import os
import random
import re

import pytest
from conftest import ROOT, needs_relacy, needs_two_cpus

ORDER = "std::memory_order_"
STATEMENT = r" {4}(?!const|return)[^ /\n][^\n{}]*[(=+][^\n{}]*;| {4}[+a-z_]+(?:\(\))?;"
# Each pattern, and what a slip makes of a match.
SLIPS = {
    "weaker": [
        (ORDER + "acq_rel", ORDER + "acquire"),
        (ORDER + "acq_rel", ORDER + "release"),
        (ORDER + "acquire", ORDER + "relaxed"),
        (r"waiter_\.publish\((.*), (.*)\);", rf"(\1).store(\2, {ORDER}relaxed), waiter_.wake(\1);"),
    ],
    "no wake": [
        (r"waiter_\.wake\(\w+\);", ";"),
        (r"waiter_\.publish\((.*), (.*)\);", rf"(\1).store(\2, {ORDER}release);"),
    ],
    "swapped": [(rf"(?m)^({STATEMENT})\n((?: {{4}}//.*\n)?(?:{STATEMENT}))$", r"\2\n\1")],
    "off by one": [
        (r"\) \+ 1( [!=]=|;)", r") + 2\1"),
        (r"\) \+ 1( [!=]=|;)", r")\1"),
        (r"\+= size_", "+= size_ - 1"),
    ],
    "plain comparison": [
        (r"reached\((\S+\(std::memory_order_acquire\)), ([^)]+)\)", r"(\1 >= \2)"),
        (
            r"waiter_\.await\((.*), (.*)\);",
            r"waiter_.await_until(\1, [&](std::uint32_t seen) { return seen >= \2; });",
        ),
    ],
}
# With these, four ranks make a tree, and two groups.
VARIANTS = {
    "counter": [""],
    "sense_reversal": [""],
    "combining_tree": [":radix=2", ":radix=2:release=flat"],
    "grouped_counter": [":radix=2:size=2"],
}
# The mutants that are right, by a part of what they put in.
RIGHT = [
    # No other rank sees the sense, the pointer or the two counts, and no statement that they
    # change places with reads them.
    "== full_; sense_ = ~sense_;",
    "episode_); awaited_ = nullptr;",
    "swapped: target_ += size_; ++episode_;",
    # A tree has children to release or a flat list of leaves, never both.
    "swapped: release(); for (",
]


def mutants_of(name):
    """Each with its place and what it put in, and its whole source."""
    text = (ROOT / f"algorithms/counters/{name}.cpp").read_text()
    start, end = re.search(r"(?ms)^  void wait.*?^};", text).span()
    for kind, slips in SLIPS.items():
        for pattern, slip in slips:
            # From each line on, since two pairs of statements may overlap.
            starts = (start + line.start() for line in re.finditer("(?m)^", text[start:end]))
            matches = filter(None, (re.compile(pattern).search(text, at, end) for at in starts))
            for found in {each.span(): each for each in matches}.values():
                put = found.expand(slip)
                source = text[: found.start()] + put + text[found.end() :]
                yield f"{name}, {kind}: {' '.join(put.split())}", source


def chosen_mutants():
    every = [(name, *mutant) for name in VARIANTS for mutant in mutants_of(name)]
    if os.environ.get("BARRIER_BENCH_MUTANTS") == "all":
        return every
    draw = random.Random(1)
    return [
        each
        for kind in SLIPS
        for each in draw.sample([m for m in every if f" {kind}: " in m[1]], 2)
    ]


@needs_relacy
@needs_two_cpus
@pytest.mark.slow
def test_every_mutant_that_is_wrong_is_caught_and_no_other(bench, tmp_path):
    mutants = chosen_mutants()
    # One file for all, each in a namespace of its own, since most of a build is the headers.
    source = "#include <algorithm>\n#include <span>\n"
    source += '#include "barrier_bench/team.hpp"\n#include "barrier_bench/trees.hpp"\n'
    names = []
    for number, (name, _, text) in enumerate(mutants):
        text = re.sub(r"(?m)^#include.*", "", text)
        text = text.replace("namespace barrier_bench {", f"namespace barrier_bench::m{number} {{")
        source += text.replace(f'.name = "{name.replace("_", "-")}"', f'.name = "m{number}"')
        names += [f"m{number}{variant}" for variant in VARIANTS[name]]
    (tmp_path / "mutants.cpp").write_text(source)

    options = ["--plugin", tmp_path / "mutants.cpp", "-a", ",".join(names), "--episodes", "2000"]
    cases = bench(2, "verify", *options, status=1).cases
    caught = {case["algorithm"] for case in cases if case["status"] == "wrong"}
    assert {case["status"] for case in cases} <= {"wrong", "ok"}
    survivors = [what for number, (_, what, _) in enumerate(mutants) if f"m{number}" not in caught]
    assert survivors == [what for _, what, _ in mutants if any(part in what for part in RIGHT)]

"""The shape of the source, as CONTRIBUTING.md gives it."""

import graphlib
import re
from collections import defaultdict

from conftest import ROOT

# Each may include those that are named, besides its own files and the public headers.
USES = {
    "include/barrier_bench": [],
    "algorithms": [],
    "bench/support": [],
    "bench/runtime": ["bench/support"],
    "bench/drop_in": ["bench/support", "bench/runtime"],
    "bench/checker": ["bench/support", "bench/runtime"],
    "bench/benchmark": ["bench/support", "bench/runtime", "bench/checker"],
}


def includes(part):
    """Each source's folder, with the folder of each header of ours that it names."""
    for source in (ROOT / part).rglob("*.[ch]*"):
        text = source.read_text() if source.suffix in (".cpp", ".hpp", ".c", ".h") else ""
        for name in set(re.findall(r'#include "(.+)"', text)) - {"build_info.hpp"}:
            places = [top / name for top in (ROOT / "include", ROOT / "bench", source.parent)]
            yield source.parent, next(path.parent for path in places if path.exists())


def test_the_parts_depend_one_way():
    for part, others in USES.items():
        allowed = [ROOT / each for each in (part, *others, "include")]
        strays = [pair for pair in includes(part) if not any(map(pair[1].is_relative_to, allowed))]
        assert strays == []


def test_no_folder_includes_one_that_leads_back_to_it():
    included = defaultdict(set)
    for part in USES:
        for folder, other in includes(part):
            included[folder] |= {other} - {folder}
    assert ROOT / "bench/benchmark/analysis" in included[ROOT / "bench/benchmark/report"]
    graphlib.TopologicalSorter(included).prepare()  # Its error lists the cycle.


def test_each_part_of_the_python_tools_uses_only_lower_ones():
    height = {"cli": 0, "files": 1, "statistics": 2, "reports": 3, "quickstart": 5}
    height |= dict.fromkeys(("sweep", "plot", "compare"), 4)
    package = ROOT / "scripts/barrier_tools"
    uses = {
        (source.relative_to(package).parts[0].removesuffix(".py"), used)
        for source in package.rglob("*.py")
        for used in re.findall(r"from barrier_tools\.(\w+)", source.read_text())
    }
    assert ("statistics", "files") in uses
    assert [
        (user, used) for user, used in uses if user != used and height[user] <= height[used]
    ] == []

"""barrier-plot's -a, -t, --ranks and --pattern."""

import itertools
import json

import pytest
from conftest import BUILD, refusal, run, succeeds
from made_up import case, charts, names_on, report_of, write

PLOT = BUILD / "barrier-plot"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    barriers = [("all-to-all", "shm", {}), ("all-to-all", "mpi", {}), ("mpi-barrier", "mpi", {})]
    barriers += [("tree", "shm", {"radix": 2, "padding": 128, "flags": "push"})]
    barriers += [
        ("tree:padding=1024:radix=4", "shm", {"radix": 4, "padding": 1024, "flags": "push"})
    ]
    patterns = {
        "back-to-back": {},
        "late": {"delay_ns": 5000},
        "late:delay=1ms": {"delay_ns": 10**6},
    }
    cases = [
        case(name, 100, over, ranks, pattern, parameters=parameters)
        | {"algorithm": name.split(":")[0], "pattern_parameters": patterns[pattern]}
        for (name, over, parameters), ranks, pattern in itertools.product(
            barriers, (2, 3, 4, 6), patterns
        )
    ]
    return write(tmp_path_factory.mktemp("selection") / "run.json", cases)


@pytest.mark.parametrize(
    "words, chosen",
    [
        ("-a ALL_TO_ALL", "all-to-all/shm all-to-all/mpi"),
        ("-a all-to-all/mpi -a tree:radix=2 -t shm", "all-to-all/mpi tree/shm"),
        (
            "-a tree:radix=2,3..8:flags=push,all-to-all/shm",
            "all-to-all/shm tree/shm tree:padding=1024:radix=4/shm",
        ),
        ("-a tree:padding=1KiB", "tree:padding=1024:radix=4/shm"),
        ("-t mpi", "all-to-all/mpi mpi-barrier/mpi"),
        ("--ranks pow2,all", "2 4 6"),
        ("--ranks 3-4", "3 4"),
        ("--pattern late", "late late:delay=1ms"),
        ("--pattern late:delay=5us,back-to-back", "late back-to-back"),
        ("--pattern late:delay=0.5ms..2s", "late:delay=1ms"),
    ],
)
def test_a_choice_is_written_as_for_the_benchmark(path, words, chosen):
    (results,) = report_of(path, *words.split()).sets
    found = {
        {"--ranks": str(scene.ranks), "--pattern": scene.pattern}.get(words.split()[0], series.name)
        for scene, every in results.by_scene.items()
        for series in every
    }
    assert found == set(chosen.split())


def test_only_what_is_chosen_is_exported_and_mpi_barrier_stays_as_a_reference(path, tmp_path):
    words = [path, "-a", "all-to-all", "-t", "shm", "--ranks", "4", "--pattern", "back-to-back"]
    succeeds(run(PLOT, *words, "--export", "t.json", "--export", "t.md", cwd=tmp_path))
    assert "mpi-barrier/mpi" in (tmp_path / "t.md").read_text()
    table = json.loads((tmp_path / "t.json").read_text())["barrier_table"]
    assert [row["name"] for row in table["rows"]] == [
        "all-to-all/shm/ranks:4/compact/spin/back-to-back"
    ]
    assert "only the barriers that were chosen" in (tmp_path / "plots/index.html").read_text()
    assert {"MPI_Barrier", "all-to-all"} < set(names_on(charts(*words)["ranking"].axes[0]))


@pytest.mark.parametrize(
    "words, there",
    [
        ("-a tree,mcs", "'mcs' matches nothing; the files have all-to-all/shm, "),
        ("-a tree:radix=2,counter", "'tree:radix=counter' matches nothing"),
        ("-t rma", "have shm and mpi"),
        ("--ranks 2,5", "have 2, 3, 4 and 6"),
        ("--pattern late:delay=2us", "have back-to-back, late and late:delay=1ms"),
        ("-a tree -t mpi", "no case fits all choices at once"),
    ],
)
def test_a_choice_that_matches_nothing_is_refused_with_what_there_is(path, tmp_path, words, there):
    assert there in refusal(run(PLOT, path, *words.split(), cwd=tmp_path))
    assert not (tmp_path / "plots").exists()

"""barrier-plot."""

import html
import re

import made_up
import pytest
from conftest import BENCH, BUILD, FAULTY, QUICK, refusal, run, succeeds
from made_up import charts, sets_in

from barrier_tools.plot import style
from barrier_tools.plot.sets import gather_hosts
from barrier_tools.results import Series

PLOT = BUILD / "barrier-plot"
FEW = [("counter", "shm"), ("tree", "shm"), ("mpi-barrier", "mpi")]


def test_a_real_run_with_awkward_names_gives_images_and_a_page(bench, tmp_path):
    name, label = '=1+1<script>$é$"', "<script>$\\frac{$, é"
    options = ["--plugin", FAULTY, "-a", name, "--label", label, "--pattern", "per-call"]
    succeeds(run(PLOT, bench(2, *options, *QUICK).path, "-o", tmp_path / "plots"))

    starts = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF"}
    expected = {
        stem + kind for stem in ("ranking", "speedup", "tails", "patterns") for kind in starts
    }
    assert {path.name for path in (tmp_path / "plots").iterdir()} == expected | {"index.html"}
    for path in map((tmp_path / "plots").joinpath, expected):
        assert path.read_bytes().startswith(starts[path.suffix])
    page = (tmp_path / "plots/index.html").read_text()
    assert "<script" not in page and html.escape(name) in page and html.escape(label) in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    sections = re.findall(r"<h2[^>]*>([^<]*)", page)
    assert sections[:4] == ["Ranking", "Speed-up", "Tails", "Arrival patterns"]
    assert page.index('class="answer"') < page.index("<h2")


def test_the_ranking_marks_mpi_barrier_and_the_hand_over(tmp_path):
    cases = [made_up.case("mpi-barrier", 700, "mpi"), made_up.case("tree", 60)]
    (axes,) = charts(made_up.write(tmp_path / "run.json", cases))["ranking"].axes
    assert [each.get_text() for each in axes.get_yticklabels()] == ["tree/shm", "mpi-barrier/mpi"]
    marked = {line.get_label(): line.get_xdata()[0] for line in axes.lines}
    assert (marked["MPI_Barrier"], marked["hand-over of a cache line"]) == (700, 31)
    assert "(ns)" in axes.get_xlabel()


def test_oversubscribed_points_are_crossed_and_never_joined(tmp_path):
    figures = charts(made_up.write_sweep(tmp_path, [2, 4, 8, 16], catalogue=FEW, cpus=4))
    (axes,) = figures["scaling"].axes
    joined = [list(line.get_xdata()) for line in axes.lines if line.get_linestyle() != "None"]
    crossed = [list(line.get_xdata()) for line in axes.lines if line.get_marker() == "x"]
    assert joined == [[2, 4]] * 4 and crossed == [[8, 16]] * 3
    assert "at 4 ranks" in figures["ranking"].texts[0].get_text()


def test_sets_stand_side_by_side_and_are_never_pooled(tmp_path):
    for label in ("MPICH", "Open MPI"):
        made_up.write_sweep(tmp_path / label, [2], launches=2, catalogue=FEW)
    titles = [axes.get_title() for axes in charts(*sorted(tmp_path.iterdir()))["ranking"].axes]
    assert [title.split(":")[0] for title in titles] == ["MPICH", "Open MPI"]

    for cpu in ("Arm", "Xeon"):
        made_up.write(tmp_path / f"{cpu}.json", [made_up.case("tree", 1)], "x", {"cpu": cpu})
    assert [each.label for each in sets_in(tmp_path)] == ["x (Arm)", "x (Xeon)"]


def test_counts_of_teams_get_plots_of_their_own(tmp_path):
    alone = made_up.case("tree", 60)
    two = made_up.case("tree", 90, name=alone["name"].replace(":2/", ":2/teams:2/"), teams=2)
    figures = charts(made_up.write(tmp_path / "run.json", [alone, two]))
    assert [figure.texts[0].get_text() for figure in figures.values()][::2] == [
        "Ranking at 2 ranks, compact, back-to-back",
        "Ranking at 2 teams of 2 ranks, compact, back-to-back",
    ]


@pytest.mark.parametrize("launches, answer", [(2, "No winner: stalled"), (3, "Fastest")])
def test_stalls_in_half_of_the_launches_leave_no_winner(tmp_path, launches, answer):
    made_up.write_sweep(tmp_path, [2], launches=launches - 1, catalogue=FEW)
    stalled = [{"code": "stalled", "message": ""}]
    made_up.write(tmp_path / "last.json", [made_up.case("tree", 1)], warnings=stalled)
    assert sets_in(tmp_path)[0].answer().startswith(answer)


@pytest.mark.parametrize(
    "mcs_ns, speedup, answer",
    [
        (101, None, ": a tie of counter/shm and mcs/shm, whose intervals overlap."),
        (400, None, ": counter/shm, 200 ns"),
        # Both follow the machine's speed, but one is ahead in every launch.
        (110, 6, ": counter/shm, 200 ns"),
    ],
)
@pytest.mark.parametrize("launches", [2, 6])
def test_the_headline_names_a_winner_only_if_the_intervals_do(
    tmp_path, launches, mcs_ns, speedup, answer
):
    for launch in range(launches):
        machine = 1 + 2 * (launch % 2)
        cases = [
            made_up.case("counter", 100 * machine, speedup=7, speedup_ci=[6.9, 7.1]),
            made_up.case("mcs", mcs_ns * machine, speedup=speedup, speedup_ci=[5.9, 6.1]),
            made_up.case("tree", 900),
        ]
        made_up.write(tmp_path / f"{launch}.json", cases)
    assert answer in sets_in(tmp_path)[0].answer()


def test_a_figure_says_what_disturbed_the_cases_on_it(tmp_path):
    calm, late = made_up.case("tree", 60), made_up.case("tree", 90, pattern="late", cpus=1)
    preempted = {"code": "preempted", "message": "", "cases": [late["name"]]}
    figures = charts(made_up.write(tmp_path / "run.json", [calm, late], warnings=[preempted]))
    titles = {name: figure.texts[0].get_text() for name, figure in figures.items()}
    assert "Caution" not in titles["ranking"]
    for name in ("ranking-compact-late", "patterns"):
        assert "oversubscribed and preempted" in " ".join(titles[name].split())


def curves(figure):
    lines = [line for line in figure.axes[0].lines if len(set(line.get_xdata())) > 1]
    return [line.get_xydata().tolist() for line in lines]


def test_a_parameter_that_varies_gets_a_curve(tmp_path):
    def tree(radix, delay_us):
        case = made_up.case(
            f"tree:radix={radix}", radix + delay_us, pattern=f"late:delay={delay_us}us"
        )
        return case | {
            "algorithm": "tree",
            "parameters": {"radix": radix, "padding": 128, "flags": "push"},
            "pattern_parameters": {"delay_ns": delay_us * 1000},
        }

    figures = charts(made_up.write(tmp_path / "run.json", [tree(8, 10), tree(2, 10), tree(2, 50)]))
    assert [name for name in figures if "against" in name] == ["against-radix", "against-delay"]
    assert curves(figures["against-radix"]) == [[[2, 12], [8, 18]]]
    assert curves(figures["against-delay"]) == [[[10_000, 12], [50_000, 52]]]


def test_several_waits_get_time_against_cpu_share(tmp_path):
    spin = made_up.case("tree", 60, cpu_share=1)
    nap = made_up.case(
        "tree", 900, cpu_share=0.25, wait="nap", name=spin["name"].replace("spin", "nap")
    )
    assert "against-cpu-share" not in charts(made_up.write(tmp_path / "run.json", [spin]))
    figures = charts(made_up.write(tmp_path / "run.json", [spin, nap]))
    assert curves(figures["against-cpu-share"]) == [[[25, 900], [100, 60]]]


@pytest.mark.parametrize("count, label", [(10, ""), (10, "cluster"), (4, "")])
@pytest.mark.parametrize("slowness", [1.3, 3])
def test_a_slow_host_stands_out_however_the_launches_are_filed(tmp_path, count, label, slowness):
    for host in range(count):
        slow = {"slowness": slowness if host == 2 else 1, "host": f"n{host}", "label": label}
        made_up.write_sweep(tmp_path / f"{host}", [2], launches=2, catalogue=FEW, **slow)
    (hosts,) = gather_hosts(sets_in(*tmp_path.iterdir()))
    assert list(hosts.standing_out) == ["n2"] * (slowness == 3)


def test_the_page_names_a_slow_host_and_shows_the_library_and_the_map(bench, tmp_path):
    folder = tmp_path / "node"
    for host in range(10):
        cases = [made_up.case("tree", 100 + host + 200 * (host == 7))]
        made_up.write(folder / f"launch-{host}.json", cases, host=f"<n{host}>")
    library = bench(2, "library", *QUICK)
    library.path.rename(folder / "library.json")
    (folder / "map.csv").write_text(",\n30,\n")
    assert [len(each.launches) for each in sets_in(folder)] == [10]
    assert "<n7>" in succeeds(run(PLOT, folder, "-o", folder)).stderr
    page = html.unescape((folder / "index.html").read_text())
    assert "<n7> (2.9x over shm; one launch" in page.partition("<nav>")[0]
    found = library.ours["library"]
    for text in [found["verdict"], found["statements"][0]["text"], *library.ours["advice"]]:
        assert text in page
    assert '<h2 id="map">' in page and '<h2 id="hosts">' in page


def test_no_two_algorithms_share_a_marker():
    names = re.findall(r"^  (\S+) +(?:shm|mpi)", run(BENCH, "--list").stdout, re.MULTILINE)
    markers = {style.look(Series(name, name, "shm", ""))["marker"] for name in names}
    assert len(markers) == len(names) >= 18


def test_nothing_to_plot_is_refused(tmp_path):
    skipped = made_up.write(tmp_path / "run.json", [made_up.case("tree", 1, status="skipped")])
    assert "nothing to plot" in refusal(run(PLOT, skipped, "-o", tmp_path / "plots"))
    assert not (tmp_path / "plots").exists()

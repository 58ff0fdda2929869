"""barrier-plot."""

import html
import json
import re
import struct

import made_up
import pytest
from conftest import BENCH, BUILD, FAULTY, QUICK, refusal, run, succeeds
from made_up import answer_of, caption, charts, curves, names_on, sets_in

from barrier_tools.plot import style
from barrier_tools.plot.charts import plan_charts
from barrier_tools.plot.sets import gather_hosts
from barrier_tools.files.results import Series

PLOT = BUILD / "barrier-plot"
FEW = [("counter", "shm"), ("tree", "shm"), ("mpi-barrier", "mpi")]


def test_a_real_run_with_awkward_names_gives_images_and_a_page(bench, tmp_path):
    name, label = '=1+1<script>$é$"', "<script>$\\frac{$, é"
    options = ["--plugin", FAULTY, "-a", name, "--label", label, "--pattern", "per-call"]
    succeeds(run(PLOT, bench(2, *options, *QUICK).path, "-o", tmp_path / "plots"))

    starts = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF"}
    expected = {stem + kind for stem in ("ranking", "tails") for kind in starts}
    assert {path.name for path in (tmp_path / "plots").iterdir()} == expected | {"index.html"}
    for path in map((tmp_path / "plots").joinpath, expected):
        assert path.read_bytes().startswith(starts[path.suffix])
    page = (tmp_path / "plots/index.html").read_text()
    assert page.count("<script") == 1 and name in html.unescape(page)
    assert label in html.unescape(page) and not re.search(r'(src|href)="(?!data:|#)', page)
    assert page.index('class="answer"') < page.index('id="figure-ranking"') < page.index("<h2")


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "big"
    return made_up.write_two_sockets(folder, patterns=("back-to-back", "late"))


def test_the_ranking_has_both_scales_and_bars_without_the_shared_drift(tmp_path):
    for launch, drift in enumerate([1, 1, 1, 1, 3, 3]):
        cases = [made_up.case("mpi-barrier", 700 * drift, "mpi", speedup=1)]
        cases += [made_up.case("tree", 70 * drift, speedup=10 + (launch == 0) * 4)]
        cases += [made_up.case("mcs", 69 * drift, speedup=10, same_as=cases[1]["name"])]
        made_up.write(tmp_path / f"{launch}.json", cases)
    (axes,) = charts(tmp_path)["ranking"].axes
    colours = names_on(axes)
    rows = [name for name in colours if name[0].isalpha()]
    assert rows == ["tree", "mcs = tree", "MPI_Barrier"]
    assert [colours[row] for row in rows] == [style.RED, style.RED, "black"]
    assert [x for x, _ in curves(axes)[0]] == [50, 70, 70]
    (gains,) = axes.child_axes
    assert (
        dict(zip((at.get_text() for at in gains.get_xticklabels()), gains.get_xticks()))["10x"]
        == 70
    )


def test_scaling_is_one_plot_of_the_classics_the_plug_ins_and_the_winners(big):
    figure = charts(big)["scaling"]
    (axes,) = figure.axes
    colours = names_on(axes)
    winners = ["counter (wins at 2-4)", "layered (wins at 8-128)"]
    assert set(colours) == {"core-to-core latency", "MPI_Barrier", "ring", *winners} | set(
        style.CLASSICS
    )
    assert len(set(colours.values())) == len(colours) and colours["MPI_Barrier"] == "#000000"
    bold = [text.get_text() for text in axes.texts if text.get_weight() == "bold"]
    assert sorted(bold) == winners
    thick = [list(line.get_xdata()) for line in axes.lines if line.get_linewidth() > 2]
    assert sorted(thick) == [[2, 4], [8, 16, 32, 64, 128]]
    assert "20 other barriers not shown; choose with -a" in caption(figure)


@pytest.mark.parametrize(
    "environment, marks",
    [
        ({}, {4: "one L3", 16: "one NUMA node", 64: "one package", 128: "second threads"}),
        ({"allowed_cpus": "2-255"}, {}),
        ({"boundaries": {"compact": {"L3": 6, "package": 6}}}, {6: "one L3, package"}),
    ],
)
def test_the_machines_boundaries_are_marked(tmp_path, environment, marks):
    environment = made_up.TWO_SOCKETS | environment
    made_up.write_sweep(tmp_path, [2, 256], 1, FEW, cpus=256, environment=environment)
    (axes,) = charts(tmp_path)["scaling"].axes
    places = [line.get_xdata()[0] for line in axes.lines if not line.get_gid()]
    texts = [" ".join(text.get_text().split()) for text in axes.texts if not text.get_gid()]
    assert dict(zip(places, texts)) == marks


def test_the_catalogue_has_every_barrier_by_family_and_no_colour_twice(big):
    panels = {axes.get_title("left"): names_on(axes) for axes in charts(big)["catalogue"].axes}
    assert {"combining-tree", "sense-reversal", "MPI_Barrier"} < set(
        panels["Counters over shared memory"]
    )
    assert "tree" in panels["Trees over messages"]
    assert sum(len(names) - 2 for names in panels.values()) == len(made_up.CATALOGUE) + 1
    assert all(len(set(names.values())) == len(names) for names in panels.values())


@pytest.mark.parametrize("size", [[], ["--size", "8x6cm"], ["--size", "18x7cm"]])
def test_no_text_is_cut_off_or_lies_on_another(big, size):
    figures = charts(big, *size)
    for figure in map(figures.__getitem__, ("scaling", "ranking", "patterns")):
        made_up.assert_legible(figure)


@pytest.mark.slow
def test_a_title_and_a_size_hold_for_each_figure_and_what_does_not_fit_is_told(big, tmp_path):
    options = ["--title", "$5 <b>", "--size", "8.5x6cm", "--pattern", "back-to-back"]
    done = succeeds(run(PLOT, big, *options, "-o", tmp_path))
    for path in tmp_path.glob("*.png"):
        assert struct.unpack(">II", path.read_bytes()[16:24]) == (1003, 708)
        assert "$5 &lt;b&gt;" in path.with_suffix(".svg").read_text()
    figures = charts(big, *options)
    assert "not shown" not in caption(figures["ranking"])
    assert "more barriers not shown" in (tmp_path / "ranking.txt").read_text()
    assert "more barriers not shown" in done.stderr
    assert {"MPI_Barrier", "layered", "ring"} < set(names_on(figures["ranking"].axes[0]))
    assert "Shows 1 of 8 panels" in (tmp_path / "catalogue.txt").read_text()
    assert caption(charts(big, "--title", "", "--size", "3x2in", "-a", "tree")["scaling"]) == ""
    for size in ("8.5x6", "wide", "1x1mm", "900x6cm"):
        assert "--size takes" in refusal(run(PLOT, big, "--size", size))


def test_lines_past_the_limit_are_named(big):
    namesakes = names_on(charts(big, "-a", "tree,dissemination")["scaling"].axes[0])
    assert len(set(namesakes.values())) == len(namesakes) == 6
    figure = charts(big, "-a", "all")["scaling"]
    colours = names_on(figure.axes[0])
    assert len(set(colours.values())) == len(colours) == 17
    assert re.search("Left out: .* and 8 more. Choose with -a", caption(figure))


def test_many_sets_and_patterns_get_few_figures_and_the_rest_are_named(tmp_path):
    patterns = ["back-to-back", *(f"late:delay={delay}us" for delay in range(1, 8)), "late"]
    folders = [made_up.write_two_sockets(tmp_path / name, [2, 128], patterns) for name in "abcdef"]
    drawn, left_out = plan_charts(made_up.report_of(*folders))
    first = ["scaling", "ranking", "catalogue", "patterns", "launches", "scaling-compact-late"]
    assert [chart.name for chart in drawn][:6] == first and len(drawn) < 10
    assert sum(chart.name.startswith("scaling") for chart in drawn + left_out) == 9


def test_one_rank_is_drawn_only_if_it_is_asked_for(tmp_path):
    cases = [
        made_up.case("tree", 4 if ranks == 1 else 60 * ranks, ranks=ranks) for ranks in (1, 2, 4)
    ]
    path = made_up.write(tmp_path / "run.json", cases)
    assert curves(charts(path)["scaling"].axes[0]) == [[[2, 120], [4, 240]]]
    assert curves(charts(path, "--ranks", "1..2")["scaling"].axes[0]) == [[[1, 4], [2, 120]]]
    assert "at 2 to 4 ranks" in answer_of(path) and "at 1 rank" in answer_of(path, "--ranks", "1")
    assert "--ranks 1 draws it" in succeeds(run(PLOT, path, "-o", tmp_path)).stderr
    assert answer_of(made_up.write(path, cases[:1])).startswith("No winner: one rank")


def test_oversubscribed_points_are_crossed_and_never_joined(tmp_path):
    figures = charts(made_up.write_sweep(tmp_path, [2, 4, 8, 16], catalogue=FEW, cpus=4))
    (axes,) = figures["scaling"].axes
    crossed = [list(line.get_xdata()) for line in axes.lines if line.get_marker() == "x"]
    assert [[x for x, _ in line] for line in curves(axes)] == [[2, 4]] * 3
    assert crossed == [[8, 16]] * 3 and "at 4 ranks" in caption(figures["ranking"])


def test_sets_are_never_pooled(tmp_path):
    for cpu in ("Arm", "Xeon"):
        made_up.write(tmp_path / f"{cpu}.json", [made_up.case("tree", 1)], "x", {"cpu": cpu})
    assert [each.label for each in sets_in(tmp_path)] == ["x (Arm)", "x (Xeon)"]


def test_counts_of_teams_get_plots_of_their_own(tmp_path):
    alone = made_up.case("tree", 60)
    two = made_up.case("tree", 90, name=alone["name"].replace(":2/", ":2/teams:2/"), teams=2)
    figures = charts(made_up.write(tmp_path / "run.json", [alone, two]))
    assert [figures[name].texts[0].get_text() for name in figures] == [
        "Ranking at 2 ranks",
        "Ranking at 2 teams of 2 ranks",
    ]


def test_a_figure_says_what_disturbed_the_cases_on_it(tmp_path):
    calm, late = made_up.case("tree", 60), made_up.case("tree", 90, pattern="late", cpus=1)
    preempted = {"code": "preempted", "message": "", "cases": [late["name"]]}
    figures = charts(made_up.write(tmp_path / "run.json", [calm, late], warnings=[preempted]))
    assert "Caution" not in caption(figures["ranking"])
    for name in ("ranking-compact-late", "patterns"):
        assert "oversubscribed and preempted" in caption(figures[name])


def test_patterns_are_compared_without_their_work(tmp_path):
    cases = [made_up.case("tree", 60), made_up.case("tree", 995, pattern="work", overhead_ns=-5)]
    (axes,) = charts(made_up.write(tmp_path / "run.json", cases))["patterns"].axes
    assert curves(axes) == [[[0, 60], [1, -5]]] and axes.get_ylim()[0] < -5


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
    assert curves(figures["against-radix"].axes[0]) == [[[2, 12], [8, 18]]]
    assert curves(figures["against-delay"].axes[0]) == [[[10_000, 12], [50_000, 52]]]


def test_several_waits_get_time_against_cpu_share(tmp_path):
    spin = made_up.case("tree", 60, cpu_share=1)
    nap = made_up.case(
        "tree", 900, cpu_share=0.25, wait="nap", name=spin["name"].replace("spin", "nap")
    )
    assert "against-cpu-share" not in charts(made_up.write(tmp_path / "run.json", [spin]))
    figures = charts(made_up.write(tmp_path / "run.json", [spin, nap]))
    assert curves(figures["against-cpu-share"].axes[0]) == [[[25, 900], [100, 60]]]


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
    library.ours["warnings"].append({"code": "stalled", "message": "", "cases": []})
    (folder / "library.json").write_text(json.dumps(library.document))
    (folder / "map.csv").write_text(",\n30,\n")
    assert [len(each.launches) for each in sets_in(folder)] == [10]
    assert "<n7>" in succeeds(run(PLOT, folder, "-o", folder)).stderr
    page = html.unescape((folder / "index.html").read_text())
    assert "<n7> (2.9x over shm; one launch" in page.partition("<nav>")[0]
    found = library.ours["library"]
    assert "Latencies of map.csv" in page and "<dt>compact</dt>" in page
    assert "Warning: stalled" in page.partition("The MPI library</h2>")[2]
    for text in [found["verdict"], found["statements"][0]["text"], *library.ours["advice"]]:
        assert text in page
    assert '<h2 id="map">' in page and '<h2 id="hosts">' in page


def test_each_algorithm_has_a_family_and_a_marker_of_its_own():
    names = re.findall(r"^  (\S+) +(?:shm|mpi)", run(BENCH, "--list").stdout, re.MULTILINE)
    every = [Series(name, name, "shm", "") for name in names]
    assert style.PLUG_INS not in map(style.family_of, every)
    markers = {style.marked(series, "")["marker"] for series in every}
    assert len(markers) == len(names) >= 18


def test_nothing_to_plot_is_refused(tmp_path):
    skipped = made_up.write(tmp_path / "run.json", [made_up.case("tree", 1, status="skipped")])
    assert "nothing to plot" in refusal(run(PLOT, skipped, "-o", tmp_path / "plots"))
    assert not (tmp_path / "plots").exists()

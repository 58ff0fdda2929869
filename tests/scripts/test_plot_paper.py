"""A figure and a table that go into a paper as they come."""

import html
import random
import re
import shlex
import shutil

import made_up
import pytest
from conftest import BUILD, ROOT, refusal, run, succeeds
from made_up import RINGS, case, charts, curves, names_on
from matplotlib.text import Text

from barrier_tools.reports.latex import latex_in_column
from barrier_tools.plot.names import short_names
from barrier_tools.files.results import Series
from barrier_tools.reports.table import Column, Table
from barrier_tools.reports.wrapping import lines_of

PLOT = BUILD / "barrier-plot"
FOR_PAPER = ["-t", "shm", "--size", "8x6cm", "--title", ""]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    return made_up.write_two_sockets(tmp_path_factory.mktemp("paper") / "node", rings=RINGS)


def typeset(folder, body):
    """Returns LaTeX's complaints about boxes."""
    start = r"\documentclass[twocolumn]{article}\usepackage{graphicx}\begin{document}"
    (folder / "article.tex").write_text(start + body + r"\end{document}")
    succeeds(run("pdflatex", "-halt-on-error", "article", cwd=folder))
    return re.findall("Overfull.*|Float too large.*", (folder / "article.log").read_text("latin-1"))


@needs_latex
def test_the_manuals_command_fills_one_column(node):
    manual = (ROOT / "docs/benchmarking.md").read_text()
    _, *words = shlex.split(re.search("^barrier-plot .*--size.*", manual, re.MULTILINE)[0])
    succeeds(run(PLOT, *words, cwd=node.parent))
    body = r"\begin{table}\input{table}\caption{Times}\end{table}"
    for name in ("scaling", "ranking", "against-laps"):
        body += rf"\begin{{figure}}\includegraphics{{paper/{name}.pdf}}\end{{figure}}"
    assert typeset(node.parent, body) == []
    table = (node.parent / "table.tex").read_text()
    assert r"MPI\_Barrier &" in table and r"\fontsize{7}" in table


@needs_latex
def test_any_table_fits_a_column(tmp_path):
    draw = random.Random(1)

    def word():
        return "".join(draw.choices("Wmil-:/ é中%_ae09", k=draw.randint(1, 30)))

    tables = []
    for _ in range(30):
        is_text = [True, *(draw.random() < 0.3 for _ in range(draw.randint(1, 12)))]
        rows = [[word() if text else 10 ** draw.uniform(-2, 8) for text in is_text] for _ in "ab"]
        columns = [Column("", "h" + word(), is_attached=draw.random() < 0.3) for _ in is_text]
        tables.append(
            latex_in_column(Table(columns, rows, " ".join(word() for _ in range(9))), 227)
        )
    assert [each for each in typeset(tmp_path, "\n".join(tables)) if "hbox" in each] == []


@pytest.mark.parametrize("name", ["scaling", "ranking"])
def test_every_variant_the_baseline_and_the_winner_are_legible_at_7_pt(node, name):
    figure = charts(node, *FOR_PAPER)[name]
    variants = {ring.removesuffix(":poll=load") for ring in RINGS}
    assert variants | {"MPI_Barrier", "layered"} <= set(names_on(figure.axes[0]))
    made_up.assert_legible(figure)
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 7
    assert not figure.texts


def test_a_parameter_is_held_to_the_library_and_a_classic(node):
    (axes,) = charts(node, "-a", "ring")["against-laps"].axes
    assert {"MPI_Barrier", "recursive-doubling"} < set(names_on(axes))
    assert [(start[0], end[0], start[1] == end[1]) for start, end in curves(axes, "-.")] == [
        (1, 3, True)
    ] * 2


@pytest.mark.parametrize(
    "text, width, lines",
    [
        ("recursive-doubling:radix=4/shm", 20, ["recursive-doubling", ":radix=4/shm"]),
        ("recursive-doubling", 12, ["recursive-", "doubling"]),
        ("set: a b", 4, ["set:", "a b"]),
        ("abcdefg", 4, ["abcd", "efg"]),
    ],
)
def test_a_label_breaks_between_its_words(text, width, lines):
    assert lines_of(text, width) == lines


def test_labels_lose_only_what_all_share():
    choices = ["tree:radix=2:pad=8", "tree:radix=24:pad=8", "ring:pad=8"]
    barriers = [Series(each.split(":")[0], each, "shm", "nap") for each in choices]
    names, shared = short_names(barriers)
    assert list(names.values()) == ["tree:radix=2", "tree:radix=24", "ring:pad=8"]
    assert all(words in shared for words in ("shared memory", "nap", "tree has pad=8"))
    names, _ = short_names([*barriers, Series("tree", "tree", "mpi", "spin")])
    assert names[barriers[0]] == "tree:radix=2:pad=8/shm (nap)"


def test_a_new_name_is_text_in_figures_tables_and_the_page(tmp_path):
    cases = [case(name, 50 + len(name)) for name in ("ring:laps=1", "ring:laps=2", "tree")]
    path = made_up.write(tmp_path / "r/run.json", [*cases, case("mpi-barrier", 700, "mpi")])
    ours = "$a=<b>_%$"
    renames = [f"ring:laps=2={ours}", "Ring/shm=Ours", "MPI_Barrier=Library", "r=Node"]
    options = [f"--rename={each}" for each in renames] + ["--export=t.md", "--export=t.tex"]
    done = succeeds(run(PLOT, path, *options, cwd=tmp_path))
    assert "as fast as Library" in " ".join(done.stdout.split())
    for name in ("plots/ranking.svg", "plots/index.html"):
        text = (tmp_path / name).read_text()
        assert "<b>" not in text
        assert all(each in html.unescape(text) for each in (ours, "Ours:laps=1", "Library"))
    assert r"\$a=\textless{}b\textgreater{}\_\%\$" in (tmp_path / "t.tex").read_text()
    assert "ring" not in (table := (tmp_path / "t.md").read_text()) and "set: Node" in table


@pytest.mark.parametrize(
    "words, cause",
    [
        ("--rename nope=x", "renames nothing"),
        ("--rename tree/shm", "OLD=NEW"),
        ("--rename tree/shm=", "OLD=NEW"),
        ("--rename tree/shm=x --rename mcs/shm=x", "both 'x'"),
        ("--baseline nope", "has no time"),
        ("--baseline tree", "could be tree/shm and tree/mpi"),
    ],
)
def test_a_name_that_means_nothing_or_too_much_is_refused(tmp_path, words, cause):
    cases = [case("tree", 1), case("tree", 2, "mpi"), case("mcs", 3)]
    path = made_up.write(tmp_path / "run.json", cases)
    assert cause in refusal(run(PLOT, path, *words.split(), "-o", tmp_path))


def test_another_baseline_is_paired_round_by_round(tmp_path):
    # The quotient of the medians would be 3.
    cases = [
        case("tree", 300, rounds=[100, 100, 100, 300, 300, 300, 300]),
        case("ring", 100, rounds=[50, 50, 50, 150, 150, 150, 100]),
        case("mpi-barrier", 700, "mpi", rounds=[700] * 7),
        case("ring", 9, ranks=4),
    ]
    path = made_up.write(tmp_path / "run.json", cases)
    (results,) = made_up.report_of(path, "-a", "ring", "--baseline", "tree/shm").sets
    two, four = (results.timed(scene)[0] for scene in results.scenes)
    assert two.estimate("speedup") == (2, (2, 3)) and four.estimate("speedup") is None
    assert "2.00x as fast as tree/shm" in made_up.answer_of(
        path, "--baseline", "tree", "--ranks", "2"
    )
    assert "tree" in names_on(
        charts(path, "-a", "ring", "--baseline", "tree", "--ranks", "2")["ranking"].axes[0]
    )


def test_the_users_settings_change_no_figure(tmp_path):
    path = made_up.write(tmp_path / "run.json", [case("tree", 60), case("mpi-barrier", 700, "mpi")])
    odd = tmp_path / "odd"
    (odd / "numpy").mkdir(parents=True)
    (odd / "numpy/__init__.py").write_text("raise RuntimeError('of another Python')")
    (odd / "matplotlibrc").write_text("axes.facecolor: black\nfont.family: serif\nno such key\n")
    settings = {"MPLBACKEND": "module://absent.inline", "HOME": "/dev/null/none"}
    settings |= dict.fromkeys(("MATPLOTLIBRC", "MPLCONFIGDIR", "PYTHONPATH"), str(odd))
    succeeds(run(PLOT, path, cwd=tmp_path))
    assert succeeds(run(PLOT, path, cwd=odd, env=settings)).stderr == ""
    assert (odd / "plots/ranking.png").read_bytes() == (tmp_path / "plots/ranking.png").read_bytes()


def test_packages_that_do_not_go_together_get_one_line(tmp_path):
    (tmp_path / "numpy.py").write_text("raise RuntimeError('\\nof another Python\\nand so on')")
    python = PLOT.read_text().split()[0].removeprefix("#!")
    done = run(python, PLOT, "x", env={"PYTHONPATH": str(tmp_path)})
    assert refusal(done).endswith("cannot load its packages: of another Python")


@pytest.mark.parametrize("size", [[], ["--size", "12x6cm"]])
@pytest.mark.parametrize("slowest_ns", [200, 1000, 4700, 100_000])
def test_the_speed_ups_above_a_ranking_keep_apart_whatever_their_range(tmp_path, size, slowest_ns):
    cases = [case("counter", 46), case("mpi-barrier", 110, "mpi"), case("pthread", slowest_ns)]
    figure = charts(made_up.write(tmp_path / "run.json", cases), *size)["ranking"]
    made_up.assert_legible(figure)
    (scale,) = figure.axes[0].child_axes
    labels = [label.get_text() for label in scale.get_xticklabels()]
    assert "1x" in labels and len(labels) >= 3

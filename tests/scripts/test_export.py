"""--export, of barrier-compare and barrier-plot."""

import csv
import json
import shutil

import pytest
from conftest import BUILD, refusal, run, succeeds
from made_up import case, write, write_two_sockets

from barrier_tools.reports import export
from barrier_tools.plot import parse
from barrier_tools.plot.report import Report
from barrier_tools.plot.tables import to_export

COMPARE = BUILD / "barrier-compare"
AWKWARD = '[=a|b* <i> 50% & $x_1^2$ #{\\} ~`--"é中'


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    sides = {"old": 100, AWKWARD: 200, "=1+1": 50}
    for index, (label, ns) in enumerate(sides.items()):
        for launch in range(6):
            write(folder / f"{index}/{launch}.json", [case("tree", ns + launch)], label)
    options = [f"--export=table.{kind}" for kind in ("md", "csv", "tex", "json")]
    succeeds(run(COMPARE, "0", "1", "2", *options, cwd=folder))
    return folder / "table"


def test_csv_and_json_hold_the_same_figures_and_no_formula(exported):
    rows = json.loads(exported.with_suffix(".json").read_text())["barrier_table"]["rows"]
    assert [(row["new"], row["verdict"]) for row in rows] == [
        (AWKWARD, "slower"),
        ("=1+1", "faster"),
    ]
    low, high = rows[1]["ci_percent"]
    assert -52 < low < rows[1]["change_percent"] < high < -45
    cells = list(csv.DictReader(exported.with_suffix(".csv").open(encoding="utf-8")))
    assert [row["new"] for row in cells] == [AWKWARD, "'=1+1"]
    assert [float(cells[1][f"ci_percent_{end}"]) for end in ("low", "high")] == [low, high]


def test_labels_stay_text_in_markdown_and_latex(exported):
    markdown = exported.with_suffix(".md").read_text("utf-8")
    assert r'| \[=a\|b\* &lt;i&gt; 50% &amp; \$x\_1^2\$ #{\\} \~\`--"é中 |' in markdown
    assert "% to +" in markdown and "old: old; ranks: 2" in markdown
    latex = exported.with_suffix(".tex").read_text("utf-8")
    assert r"{[}=a\textbar{}b{*} \textless{}i\textgreater{} 50\% \& \$x\_1" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_with_no_package(exported):
    document = r"\documentclass{article}\begin{document}\input{table}\end{document}"
    succeeds(run("pdflatex", "-halt-on-error", document, cwd=exported.parent))


def test_barrier_plot_exports_intervals_and_the_folder_can_be_read_again(tmp_path):
    for launch in range(6):
        write(tmp_path / f"{launch}.json", [case("tree", 100 + launch, cpus=1)])
    table = tmp_path / "table.json"
    succeeds(run(BUILD / "barrier-plot", tmp_path, "-o", tmp_path, "--export", table))
    (row,) = json.loads(table.read_text())["barrier_table"]["rows"]
    assert (row["median_ns"], row["ci_ns"], row["remark"]) == (102.5, [100, 105], "oversubscribed")
    succeeds(run(COMPARE, tmp_path, tmp_path, "--export", table))


@pytest.mark.parametrize(
    "name, cause",
    [("t.xls", "must end in .md"), ("absent/t.md", "No such file"), ("run.json", "that are read")],
)
def test_a_bad_target_is_refused_and_no_result_is_lost(tmp_path, name, cause):
    path = write(tmp_path / "run.json", [case("tree", 100)])
    before = path.read_text()
    assert cause in refusal(run(COMPARE, path, path, "--export", tmp_path / name))
    assert path.read_text() == before


def plot_export(*words, name="table.json"):
    """Without the figures, which take their time."""
    path = words[0] / name
    options = parse([*map(str, words), "--export", str(path)])
    export.write(options.export, to_export(Report(options, BUILD), options.table), [])
    return (
        json.loads(path.read_text())["barrier_table"] if name.endswith("json") else path.read_text()
    )


def test_the_table_for_papers_has_barriers_by_rank_counts(tmp_path):
    cases = [
        case(name, ranks * len(name), ranks=ranks, cpus=4)
        for name in ("tree", "mcs")
        for ranks in (2, 4)
    ]
    write(tmp_path / "run.json", cases, "ours")
    wide = plot_export(tmp_path, name="t.md").replace(" ", "").split("\n\n")[0]
    assert wide.splitlines()[::2] == ["|barrier|2|4|", "|mcs/shm|6.00|12.0|"]
    assert plot_export(tmp_path, name="t.tex").count("begin{tabular}") == 2
    assert plot_export(tmp_path, "--table", "ranks", name="t.tex").count("begin{tabular}") == 1
    rows = list(
        csv.DictReader(plot_export(tmp_path, "--table", "ranks", name="t.csv").splitlines())
    )
    assert [(row["barrier"], row["ns_at_4"]) for row in rows] == [
        ("mcs/shm", "12.0"),
        ("tree/shm", "16.0"),
    ]


def test_winners_stand_beside_the_rows(tmp_path):
    write_two_sockets(tmp_path / "a", [2, 128], ["back-to-back", "late"])
    assert plot_export(tmp_path / "a")["winners"] == [
        {"ranks": 2, "pattern": "back-to-back", "names": ["counter/shm"]},
        {"ranks": 128, "pattern": "back-to-back", "names": ["layered/shm"]},
        {"ranks": 2, "pattern": "late", "names": ["counter/shm"]},
        {"ranks": 128, "pattern": "late", "names": ["combining-tree/shm"]},
    ]
    winners = plot_export(tmp_path / "a", write_two_sockets(tmp_path / "b", [2]), "--ranks", "2")[
        "winners"
    ]
    assert [each["set"] for each in winners] == ["a", "a", "b"]


def test_a_row_says_that_its_run_was_cut_short_or_its_speed_up_is_no_quotient(tmp_path):
    cases = [case("tree", 70, speedup=591), case("mcs", 70), case("mpi-barrier", 700, "mpi")]
    write(tmp_path / "run.partial.json", cases, complete=False)
    assert [row["remark"] for row in plot_export(tmp_path)["rows"]] == [
        "cut short, speed-up is paired by round; the times' quotient is 10.0",
        "cut short",
        "cut short",
    ]
    assert "cut short" in plot_export(tmp_path, "--table", "ranks", name="t.md")

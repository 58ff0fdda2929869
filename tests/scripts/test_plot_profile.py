"""barrier-plot and barrier-compare on profiles."""

import html
import json

from conftest import BUILD, refusal, run, succeeds
from made_up import charts

PLOT = BUILD / "barrier-plot"


def site(where, imbalance_ms=0, own_ms=0, last=None):
    times = {"imbalance_ns": imbalance_ms * 1e6, "barrier_ns": own_ms * 1e6}
    return {"where": where, "calls": 400, "last_arrivals": last or {}} | times


def write(path, *sites, ranks=2):
    record = {"format": 1, "ranks": ranks, "wall_ns": 2e8, "sites": sites}
    path.write_text(json.dumps({"barrier_profile": record}))
    return path


def test_two_profiles_stand_side_by_side_with_each_site_in_one_row(tmp_path):
    before = write(tmp_path / "before.json", site("a", 1, 2), site("b", 60, 9, {"1": 300}))
    figures = charts(before, write(tmp_path / "after.json", site("a", 3, 1)))
    left, right = figures["sites"].axes
    assert [label.get_text() for label in left.get_yticklabels()] == ["b", "a"]

    def bars(axes):
        return sorted(
            (round(bar.get_center()[1]), bar.get_x(), bar.get_width()) for bar in axes.patches
        )

    assert bars(left) == [(0, 0, 60), (0, 60, 9), (1, 0, 1), (1, 1, 2)]
    assert bars(right) == [(1, 0, 3), (1, 3, 1)] and right.get_title().startswith("after")
    assert figures["last-arrivals"].axes[0].images[0].get_array().tolist() == [[0, 75], [0, 0]]


def test_a_functions_name_stays_text_on_the_page(tmp_path):
    name = 'f<script>(std::map<int, $x^$>&) at "é".cpp:1'
    write(tmp_path / "p.json", site(name, 50, 10))
    succeeds(run(PLOT, "p.json", cwd=tmp_path))
    page = (tmp_path / "plots/index.html").read_text()
    assert name in html.unescape(page) and page.count("<script") == 1
    assert "took 30.0% of 200 ms" in page


def test_a_profile_without_barriers_says_so(tmp_path):
    succeeds(run(PLOT, write(tmp_path / "p.json"), "-o", tmp_path))
    assert "called no barrier" in (tmp_path / "index.html").read_text()


def test_a_broken_profile_is_refused_by_name(tmp_path):
    path = write(tmp_path / "p.json", site("a", last={"2": 1}))
    assert "p.json': the field 'last_arrivals' names a rank" in refusal(
        run(PLOT, path, cwd=tmp_path)
    )


def test_two_profiles_are_compared_site_by_site(tmp_path):
    write(tmp_path / "a.json", site("kept", 1, 20) | {"p50_ns": 900}, site("gone", 60, 9))
    write(tmp_path / "b.json", site("kept", 3, 2) | {"p50_ns": 130})
    compare = [BUILD / "barrier-compare", "a.json", "b.json"]
    text = succeeds(run(*compare, "--export", "t.json", cwd=tmp_path)).stdout
    assert "kept 400 900 -> 130 20.0 -> 2.00 1.00 -> 3.00" in " ".join(text.split())
    gone, kept = json.loads((tmp_path / "t.json").read_text())["barrier_table"]["rows"]
    assert (gone["where"], gone["new_calls"], kept["new_barrier_ns"]) == ("gone", None, 2e6)
    assert "no interval" in refusal(run(*compare, "--fail-above", "5", cwd=tmp_path))
    assert "one other profile" in refusal(run(*compare, "b.json", cwd=tmp_path))

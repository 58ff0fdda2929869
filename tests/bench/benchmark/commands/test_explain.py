"""explain, which needs no launcher."""

import json
import os
import shutil

import pytest
from conftest import BENCH, MPICH_4_0, OPEN_MPI, refusal, run, succeeds

EPYC = "pack:2 numa:4 l3:2 core:3 pu:2"


def explain(*options):
    return json.loads(succeeds(run(BENCH, "explain", "--json", *options)).stdout)


def test_json_has_the_schedule_and_its_costs():
    (record,) = explain("-a", "dissemination", "--ranks", "3", "--topology", "l3:1 core:4 pu:2")
    expected = {"algorithm": "dissemination", "ranks": 3, "proved": True, "depth": 2, "signals": 6}
    expected |= {"writes": 6, "cpus": [0, 2, 4], "signals_by_level": {"L3": 6}}
    assert {key: record[key] for key in expected} == expected
    assert record["schedule"][0] == [{"signal": [1], "await": [2]}, {"signal": [2], "await": [1]}]


@pytest.mark.parametrize("placement", ["compact", "spread"])
def test_hierarchical_crosses_between_packages_twice(placement):
    records = explain("--ranks", "48", "--topology", EPYC, "--placement", placement)
    levels = {each["algorithm"]: each["signals_by_level"] for each in records if each["proved"]}
    assert levels["hierarchical"] == {"L3": 64, "NUMANode": 16, "Package": 12, "Machine": 2}
    assert min(each["Machine"] for each in levels.values()) == 2


def test_a_counter_barrier_has_a_placement_and_no_schedule():
    (record,) = explain("-a", "counter", "--ranks", "2", "--topology", EPYC, "--placement", "smt")
    assert (record["cpus"], record["schedule"], record["proved"]) == ([0, 1], None, None)
    assert "has no schedule" in run(BENCH, "explain", "-a", "counter").stdout


def test_the_diagram_has_an_arrow_for_each_signal():
    text = succeeds(run(BENCH, "explain", "-a", "tree", "--ranks", "4")).stdout
    arrows = [line[10:] for line in text.splitlines() if "--" in line and "core-kind" not in line]
    assert arrows == [
        "<---------o    |",
        "|    <---------o",
        "<----o    |    |",
        "o---->---->    |",
        "|    o--------->",
    ]


def test_a_schedule_past_the_limit_does_not_stop_the_table():
    text = succeeds(run(BENCH, "explain", "-a", "all-to-all,mcs", "--ranks", "4096")).stdout
    assert "limit of 2097152 signals" in text and "8190" in text


@pytest.fixture
def xml(tmp_path):
    if not shutil.which("lstopo-no-graphics"):
        pytest.skip("needs lstopo")
    path = tmp_path / "machine.xml"
    succeeds(run("lstopo-no-graphics", "--input", EPYC, "--restrict", "0xffff0", path))
    return path


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        lambda text: b"\n" + text.replace(b"  ", b"\t").replace(b"\n", b" \n\n").rstrip(),
    ],
)
def test_an_xml_file_reads_the_same_however_it_was_saved(xml, resave):
    xml.write_bytes(resave(xml.read_bytes()))
    (record,) = explain("-a", "linear", "--topology", xml, "--placement", "smt")
    assert record["cpus"] == list(range(4, 20))


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: b"", "empty"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace(b"<object", b"<thing"), "hwloc cannot read"),
    ],
)
def test_a_broken_topology_file_is_refused(xml, damage, cause):
    xml.write_bytes(damage(xml.read_bytes()))
    message = refusal(run(BENCH, "explain", "--topology", xml))
    assert cause in message and str(xml) in message


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--topology", "absent.xml"], "no such file"),
        (["--topology", "packs of cores"], "neither a file nor"),
        (["--topology", "pack:999 core:999 pu:999"], "limit of 16384"),
        (["--topology", "pack:200core:200pu:1"], "limit of 16384"),
        (["-a", "all-to-all", "--ranks", "1400..1448", "--json"], "signals over all"),
        (["--ranks", "16385"], "the limit is 16384"),
        (["--ranks", "1..4000"], "limit"),
        (["--ranks", "4096", "-a", "all-to-all"], "limit"),
        (["--placement", "launcher"], "compact, spread, smt"),
        (["--rounds", "3"], "unknown option '--rounds'"),
    ],
)
def test_bad_input_is_refused(options, cause):
    assert cause in refusal(run(BENCH, "explain", *options))


TRIANGLE = ",,,\n20.5,,,\n100,100,,\n100,100,20.5,\n"
TWO_PAIRS = ["--topology", "pack:2 core:2 pu:1"]


@pytest.fixture
def latencies(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "map.csv").write_bytes(text.encode(encoding))
        return ["--latencies", tmp_path / "map.csv"]

    return write


@pytest.mark.parametrize(
    "text, encoding",
    [
        (TRIANGLE, "utf-8"),
        (TRIANGLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "utf-8-sig"),
        (TRIANGLE.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ('"20,5"\r"100","100"\r\r100, 100 ,20.5\r,,,\r', "ascii"),
        ("0,1,2,3\n" + TRIANGLE, "ascii"),
        (",1,2,3,4\n1,,,,\n2,20.5,,,\n\n3,100,100,,\n4,100,100,20.5,\n,,,,\n", "ascii"),
        (
            "ns;CPU 0;CPU 1;CPU 2;CPU 3\nCPU 0\nCPU 1;20,500\nCPU 2;100;100\nCPU 3;100;100;20,5",
            "utf-8",
        ),
        ("0.0\n1.0,20.5\n2.0,100,100\n3.0,100,100,20.5\n", "ascii"),
        ("0,20.5,90,100\n20.5,0,100,100\n110,100,0,20.5\n100,100,20.5,0", "ascii"),
    ],
)
def test_a_matrix_gives_the_same_prediction_however_it_was_saved(latencies, text, encoding):
    (record,) = explain("-a", "recursive-doubling", *TWO_PAIRS, *latencies(text, encoding))
    assert record["predicted_ns"] == pytest.approx({"shm": 241, "mpi": 1.5 * (154 + 2.54 * 120.5)})
    assert record["bound_ns"] == 100
    path = [(each["level"], each["cost_ns"]) for each in record["critical_path"]["shm"]]
    assert path == [("Package", 41), ("Machine", 200)]


@pytest.mark.parametrize(
    "text, cause",
    [
        (TRIANGLE.replace("100,20.5", "fast,20.5"), "row 4, column 2 holds 'fast'"),
        (TRIANGLE.replace("100,20.5", "-1,20.5"), "row 4, column 2 holds '-1'"),
        (TRIANGLE.replace("100,20.5", ",20.5"), "nothing in row 4, column 2"),
        (",,\n1,,\n1,1,\n", "nothing in row 4, column 1"),
        (",1,1\n,,1\n,,\n", "lower triangle or the full matrix"),
        ("0,2,4,6\n" + TRIANGLE, "lower triangle or the full matrix"),
        (",2,4,6\n2,,,\n4,50,,\n6,60,61,\n", "row 1, column 2 lies above the diagonal"),
        (",,,\n950,,,\n1,050,1,060\n970,980,960,\n", "row 3, column 4 lies above the diagonal"),
        (",1,2,3\n1,,,\n2,50,,\n5,60,61,\n", "row 4, column 1 is past the 3 CPUs"),
        (",1,2\n\n1,,\n2,fast,\n", "row 4, column 2 holds 'fast'"),
        (
            ',,\n950,,\n"1,050",960,\n',
            "row 3, column 1 holds '1,050', whose ',' may mark thousands",
        ),
        (
            ";;\n950,5;;\n960;1.050;\n",
            "row 3, column 2 holds '1.050', whose '.' may mark thousands",
        ),
        (";;;\n50.5;;;\n120;121,5;;\n1.050;122;51;\n", "row 4, column 1 holds '1.050', whose '.'"),
        (";;\n50,5;;\n1,050;122;\n", "row 3, column 1 holds '1,050', whose ','"),
        (";;\n950,5;;\n12.050;960;\n", "row 3, column 1 holds '12.050', whose '.'"),
        (',,\n950.5,,\n"1,050.5",960,\n', "holds '1,050.5', which is no time"),
        ("50\n" * 4097, "limit of 4096 CPUs"),
        ("{}", "barrier_map"),
        ("", "empty"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_row_and_column(latencies, text, cause):
    assert cause in refusal(run(BENCH, "explain", *TWO_PAIRS, *latencies(text)))


def test_predictions_make_one_ranked_table_that_calls_them_so(latencies):
    options = ["-a", "linear,counter,tuned,dissemination", "--ranks", "2,4,5", *latencies(TRIANGLE)]
    text = succeeds(run(BENCH, "explain", *TWO_PAIRS, *options)).stdout
    rows = [line.split() for line in text.splitlines() if " compact " in line]
    assert [row[0] for row in rows[:4]] == ["counter", "tuned", "dissemination", "linear"]
    assert rows[0][-3:] == ["41.0", "-", "20.5"] and rows[-1][-3:] == ["ranks", "share", "CPUs"]
    assert text.count("algorithm") == 1 and "above 2 ranks are unvalidated" in " ".join(
        text.split()
    )
    alone = succeeds(run(BENCH, "explain", "-a", "linear", *TWO_PAIRS, *latencies(TRIANGLE))).stdout
    assert alone.count("Predicted critical path") == 2


@pytest.mark.skipif(not (OPEN_MPI or MPICH_4_0), reason="this MPI_Barrier sends no messages")
def test_mpi_barrier_is_predicted_as_the_schedule_that_its_library_has(latencies):
    options = [*TWO_PAIRS, *latencies(TRIANGLE)]
    (library,) = [each for each in explain(*options) if each["name"] == "mpi-barrier"]
    assert library["predicted_ns"]["shm"] is None and library["boundaries"] == {"package": 2}
    # At 4 ranks Open MPI is linear. MPICH disseminates, and then broadcasts.
    assert (library["proved"], library["signals"]) == (True, 6 if OPEN_MPI else 8 + 3)
    plain = {
        "MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE": "0",
        "MPIR_CVAR_BARRIER_INTRA_ALGORITHM": "dissemination",
        "OMPI_MCA_coll_tuned_use_dynamic_rules": "1",
        "OMPI_MCA_coll_tuned_barrier_algorithm": "bruck",
    }
    done = run(BENCH, "explain", "--json", "-a", "mpi-barrier,dissemination", *options, env=plain)
    theirs, ours = json.loads(done.stdout)
    assert theirs["predicted_ns"]["mpi"] == ours["predicted_ns"]["mpi"]
    unknown = {"MPIR_CVAR_BARRIER_INTRA_ALGORITHM": "nb", "OMPI_MCA_coll_basic_priority": "99"}
    done = run(BENCH, "explain", "-a", "mpi-barrier", *options, env=unknown)
    assert "no schedule of messages is known" in " ".join(done.stdout.split())


def test_a_matrix_of_another_size_is_one_flat_level(latencies):
    cpus = os.cpu_count() + 1
    options = latencies("".join("50," * row + "\n" for row in range(cpus)))
    (record,) = explain("-a", "linear", *options)
    assert record["signals_by_level"] == {"Machine": 2 * (cpus - 1)}
    assert "one flat level" in " ".join(run(BENCH, "explain", *options).stdout.split())


CHIPLETS = ["--topology", "pack:2 l3:3 core:4 pu:1"]


@pytest.fixture
def chiplets(latencies):
    def ns(one, other):
        return 20 if one // 4 == other // 4 else 100 if one // 12 == other // 12 else 250

    rows = ["".join(f"{ns(row, column)}," for column in range(row)) for row in range(24)]
    return [*CHIPLETS, *latencies("\n".join([",", *rows[1:]]) + "\n")]


@pytest.mark.parametrize("transport", ["shm", "mpi"])
def test_the_best_beat_the_textbook_and_their_names_give_the_same_records(chiplets, transport):
    best = explain("--best", "4", "-t", transport, *chiplets)
    times = [record["predicted_ns"][transport] for record in best]
    assert len(best) == 4 and times == sorted(times)
    others = [
        each["predicted_ns"][transport]
        for each in explain(*chiplets)
        if each["algorithm"] not in ("layered", "tuned")
    ]
    assert times[0] < min(filter(None, others))
    again = explain("-a", ",".join(record["name"] for record in best), *chiplets)
    assert again == best
    text = succeeds(run(BENCH, "explain", "--best", "4", "-t", transport, *chiplets)).stdout
    places = [text.index(f"  {record['name']}") for record in best[::3]]
    assert places == sorted(places)


def test_the_search_keeps_to_the_algorithms_and_parameters_that_are_given(chiplets):
    best = explain("--best", "3", "-a", "tree:flags=push/shm", *chiplets)
    assert {(each["algorithm"], each["parameters"]["flags"]) for each in best} == {("tree", "push")}
    assert len({each["name"] for each in best}) == 3


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--best", "0", "-t", "shm"], "1..100"),
        (["--best", "3"], "-t shm or -t mpi"),
        (["--best", "3", "-t", "mpi", "-a", "counter"], "none of these algorithms"),
        (["--best", "3", "-t", "mpi", "--ranks", "25"], "a CPU for each rank"),
        (["--best", "3", "-t", "mpi", "--ranks", ",".join(["24"] * 90)], "limit of 2048 ranks"),
    ],
)
def test_a_search_that_cannot_be_done_is_refused(chiplets, options, cause):
    assert cause in refusal(run(BENCH, "explain", *chiplets, *options))


def test_a_search_needs_a_map():
    assert "--latencies" in refusal(run(BENCH, "explain", "--best", "1", "-t", "shm"))

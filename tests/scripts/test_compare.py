"""barrier-compare, and the reading of result files that all three tools share."""

import json

import pytest
from conftest import BUILD, refusal, run, succeeds
from made_up import case, write

COMPARE = BUILD / "barrier-compare"


def sweep(folder, times, **more):
    for launch in range(6):
        wobble = 1 + launch / 1000
        cases = [case(name, each[launch % len(each)] * wobble) for name, each in times.items()]
        write(folder / f"launch-{launch:03}.json", cases, **more)
    return folder


def test_each_verdict_and_the_gate(tmp_path):
    times = {"tree": [100], "mcs": [100], "counter": [100], "linear": [50, 200], "tuned": [9]}
    old = sweep(tmp_path / "old", times, environment={"kernel": "6.1", "seed": 1})
    times = {"tree": [120], "mcs": [80], "counter": [100], "linear": [60, 210]}
    new = sweep(tmp_path / "new", times, environment={"kernel": "6.8", "seed": 2})

    text = succeeds(run(COMPARE, old, new)).stdout
    rows = {line.split()[0]: line for line in text.splitlines() if "%" in line}
    assert "+20.0%" in rows["tree/shm"] and rows["tree/shm"].endswith("slower")
    assert rows["mcs/shm"].endswith("faster") and rows["counter/shm"].endswith("same")
    assert rows["linear/shm"].endswith("cannot tell")
    assert "kernel: 6.1 -> 6.8" in text and "seed" not in text
    assert "tuned/shm/ranks:2/compact/spin/back-to-back: no time on the other side" in text

    gated = run(COMPARE, old, new, "--fail-above", "5")
    assert gated.returncode == 1 and gated.stdout.count("FAILED") == 1
    gated = run(COMPARE, old, new, "--fail-above", "25")
    assert gated.returncode == 2 and "OPEN: tuned/shm" in gated.stdout
    sweep(new, times | {"tuned": [9]})
    succeeds(run(COMPARE, old, new, "--fail-above", "25"))
    gated = run(COMPARE, old, new, "--fail-above", "25", "--strict")
    assert gated.returncode == 1 and gated.stdout.count("FAILED") == 1
    assert "FAILED: linear/shm" in gated.stdout and "not shown to be within 25%" in gated.stdout


def on_machine(folder, latencies, slowdown=1, turns=False):
    """A barrier that takes two core-to-core latencies, and so follows the machine."""
    for index, core_to_core in enumerate(latencies):
        ns = 2 * core_to_core * slowdown * (1 + (index + len(folder.name)) % 3 / 200)
        write(folder / f"launch-{index:03}.json", [case("tree", ns, handover_ns=core_to_core)])
    if turns:
        lines = (f"launch-{index:03} turn-{index}\n" for index in range(len(latencies)))
        (folder / "sweep.turns").write_text("".join(lines))
    return folder


NEAR, FAR = [8, 8.1, 8.2, 8, 8.1], [70, 71, 72, 70, 71]


def gate(old, new, *options):
    done = run(COMPARE, old, new, "--fail-above", "5", *options)
    return done.returncode, " ".join(done.stdout.split())


@pytest.mark.parametrize("slowdown", [1, 2])
@pytest.mark.parametrize("further", [1, 1.15])
def test_drift_passes_the_gate_and_a_slowdown_amid_it_does_not(tmp_path, further, slowdown):
    old = on_machine(tmp_path / "before", NEAR + FAR)
    new = on_machine(tmp_path / "after", [further * each for each in FAR * 2], slowdown)
    status, text = gate(old, new)
    assert status == slowdown - 1 and f"{slowdown - 1} slower" in text
    assert "machine itself moved" in text and "5 old and 10 new" in text


def test_without_launches_of_similar_latency_there_is_no_telling(tmp_path):
    old, new = on_machine(tmp_path / "before", NEAR + FAR[:2]), on_machine(tmp_path / "after", FAR)
    status, text = gate(old, new)
    assert status == 2 and "1 cannot tell" in text and "No case is shown" not in text
    assert text.endswith("1 of 1 case could not be judged (drift: 1).")
    assert gate(old, new, "--strict")[0] == 1


def test_interleaved_launches_are_paired(tmp_path):
    warming = [70 + 3 * index for index in range(8)]
    for turns in (False, True):
        old = on_machine(tmp_path / "before", warming, turns=turns)
        status, text = gate(old, on_machine(tmp_path / "after", warming, 1.08, turns))
        assert status == turns and ("in 8 pairs" in text) == turns


def test_a_set_that_itself_moves_the_latency_is_slower(tmp_path):
    old = on_machine(tmp_path / "before", NEAR, turns=True)
    assert gate(old, on_machine(tmp_path / "after", FAR, turns=True))[0] == 1


def test_pairs_between_which_the_machine_jumped_hide_no_slowdown(tmp_path):
    old = on_machine(tmp_path / "before", NEAR[:3] + FAR, turns=True)
    status, text = gate(
        old, on_machine(tmp_path / "after", FAR[:2] + NEAR[:2] + FAR[:4], 1.2, True)
    )
    assert status == 1 and "7 pairs of similar core-to-core latency" in text


@pytest.mark.parametrize("name, status", [("launch-000", "wrong"), ("launch-009.partial", "hung")])
def test_a_case_that_has_become_wrong_or_hung_fails_the_gate(tmp_path, name, status):
    old, new = (sweep(tmp_path / side, {"tree": [100]}) for side in ("old", "new"))
    write(new / f"{name}.json", [case("tree", 1, status=status)], complete=status == "wrong")
    code, text = gate(old, new)
    assert code == 1 and f"has become {status}" in text and text.count("6 launches") == 2
    succeeds(run(COMPARE, old, new))
    assert gate(new, old)[0] == 0


def test_a_case_that_ran_and_is_now_skipped_fails_the_gate(tmp_path):
    old = sweep(tmp_path / "old", {"tree": [100], "mcs": [100]})
    new = sweep(tmp_path / "new", {"tree": [100]})
    write(new / "more.json", [case("mcs", 1, status="skipped", reason="no room")])
    status, text = gate(old, new)
    assert status == 1 and "back-to-back has become skipped (no room)" in text
    assert gate(new, old)[0] == 0


def test_a_missing_case_is_no_pass_but_one_that_both_sides_skipped_is(tmp_path):
    old, new = (sweep(tmp_path / side, {"tree": [100]}) for side in ("old", "new"))
    for side in (old, new):
        write(side / "more.json", [case("pthread", 1, status="skipped")])
    assert gate(old, new, "--strict")[0] == 0
    write(old / "more.json", [case("pthread", 1)])
    (new / "more.json").unlink()
    assert gate(old, new)[0] == 2 and gate(new, old)[0] == 0
    status, text = gate(old, new, "--strict")
    assert status == 1 and text.endswith(
        "1 of 2 cases could not be judged (missing on one side: 1)."
    )


def test_three_sides_give_one_table_against_the_first(tmp_path):
    times = {"a": 100, "b": 200, "c": 80}
    sides = [sweep(tmp_path / name, {"tree": [ns]}, label=name) for name, ns in times.items()]
    done = run(COMPARE, *sides, "--fail-above", "5")
    rows = [line.split() for line in done.stdout.splitlines() if line.startswith("  tree")]
    assert [(row[1], row[4], row[-1]) for row in rows] == [
        ("b", "+100.0%", "slower"),
        ("c", "-20.0%", "faster"),
    ]
    assert done.returncode == 1 and done.stdout.count("95% interval") == 1


def test_hosts_are_not_pooled_in_silence(tmp_path):
    old, new = (sweep(tmp_path / side, {"tree": [100]}) for side in ("old", "new"))
    write(new / "more.json", [case("tree", 100)], host="other")
    done = succeeds(run(COMPARE, old, new))
    assert "host: node -> node | other" in done.stdout and "2 hosts are pooled" in done.stderr


def test_one_launch_a_side_shows_nothing(tmp_path):
    old = write(tmp_path / "old.json", [case("tree", 100)])
    new = write(tmp_path / "new.json", [case("tree", 300)])
    text = succeeds(run(COMPARE, old, new)).stdout
    assert "One launch on a side shows little" in text and "1 cannot tell" in text
    gated = run(COMPARE, old, new, "--fail-above", "5")
    assert gated.returncode == 2 and "the gate could judge no case" in gated.stderr


def test_the_warnings_of_each_side_are_passed_on(tmp_path):
    old = sweep(tmp_path / "old", {"tree": [100]})
    throttled = [{"code": "throttled", "message": "raise the quota"}]
    new = sweep(tmp_path / "new", {"tree": [200]}, warnings=throttled)
    errors = succeeds(run(COMPARE, old, new)).stderr
    assert "new side, throttled (6 of 6 launches): raise the quota" in errors
    assert "old side" not in errors


def test_sides_that_cannot_be_compared_are_refused(tmp_path):
    one = write(tmp_path / "one.json", [case("tree", 100)], label="a")
    other = write(tmp_path / "other.json", [case("mcs", 100)], label="b")
    assert "no timed case in common" in refusal(run(COMPARE, one, other))
    assert "two sides or more" in refusal(run(COMPARE, one))
    assert "mixes launches" in refusal(run(COMPARE, tmp_path, one))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_reads_the_same(tmp_path, encoding):
    path = write(tmp_path / "run.json", [case("tree", 100)], label="café")
    before = succeeds(run(COMPARE, path, path)).stdout
    text = json.dumps(json.loads(path.read_text()), indent="\t", ensure_ascii=False)
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert run(COMPARE, path, path).stdout == before


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: "", "empty"),
        (lambda text: text[:-20], "cut short"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: '{"context": {}, "benchmarks": []}', "not a result file"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "a newer barrier-bench"),
        (lambda text: text.replace('"cases": [', '"cases": [7, '), "wrong type"),
        (lambda text: text.replace('"median_ns": 100', '"median_ns": NaN'), "no finite number"),
    ],
)
def test_a_broken_file_is_refused_by_name(tmp_path, damage, cause):
    path = write(tmp_path / "run.json", [case("tree", 100)])
    path.write_text(damage(path.read_text()))
    message = refusal(run(COMPARE, path, path))
    assert cause in message and str(path) in message


def test_a_setting_that_one_release_did_not_record_is_no_difference(tmp_path):
    old, new = (
        write(tmp_path / f"{len(fields)}.json", [case("tree", 1)], environment=fields)
        for fields in ({"smt": True}, {"smt": False, "cpu_governor": "powersave"})
    )
    shown = succeeds(run(BUILD / "barrier-compare", old, new)).stdout
    assert "smt: true -> false" in shown and "cpu_governor" not in shown

"""verify, on barriers with the faults that real ones have had, and on odd ones that are right."""

import platform
import re
from pathlib import Path

import pytest
from conftest import BUILD, QUICK, needs_relacy, needs_two_cpus

WRONG = Path(__file__).with_name("wrong_barriers.cpp")
ODD = WRONG.with_name("odd_barriers.cpp")
BUILT = BUILD / "tests/wrong_barriers.so"


def line_of(text):
    (number,) = [n for n, line in enumerate(WRONG.read_text().splitlines(), 1) if text in line]
    return f"wrong_barriers.cpp:{number}"


def results_of(case):
    return {name: check["result"] for name, check in case["checks"].items()}


@needs_relacy
def test_the_model_checker_says_what_to_mend_whatever_the_rank_count(bench):
    said = {
        "relaxed": f"gone with a release at {line_of('count.fetch_add(1, relaxed)')} and an "
        f"acquire at {line_of('count.load(relaxed)')}",
        "reset-late": "at 2 ranks, a deadlock: rank 0 waits at wrong_barriers.cpp:",
        "stale-sense": "static variable",
        "wrap32": "reached()",
        "no-wake": "a wake-up is lost",
        "dividing": "at 3 ranks, on words that start at",
    }
    result = bench(1, "verify", "--plugin", WRONG, "-a", ",".join(said), status=1)
    for case, words in zip(result.cases, said.values(), strict=True):
        assert results_of(case)["ordering"] == "failed" and words in case["reason"], case["reason"]


def fault_found_by_processes(bench, name, *options):
    """Why `verify` rejects the built barrier `name`. It must go on to pass a right one."""
    result = bench(2, "verify", "--plugin", BUILT, "-a", f"{name},tree/shm", *options, status=1)
    wrong, right = result.cases
    assert (wrong["status"], right["status"]) == ("wrong", "ok")
    assert results_of(wrong)["ordering"] == "not checked"
    return wrong["reason"]


@needs_two_cpus
@pytest.mark.parametrize(
    "name, said",
    [
        ("reset-late", "deadlock"),
        ("stale-sense", "left before"),
        ("wrap32", "wrap-around check fails at 2 ranks, with words that start just below 2^32"),
        ("spurious", "with signals"),
        ("no-wake", "a wake-up is lost"),
    ],
    ids=lambda text: text[:12],
)
def test_real_processes_find_a_fault_without_the_source_and_go_on(bench, name, said):
    # The late reset is a rare race, and needs the long run.
    brief = [] if name == "reset-late" else ["--episodes", "5000"]
    assert said in fault_found_by_processes(bench, name, *brief)


@needs_two_cpus
@pytest.mark.parametrize("bits", [16, 20])
def test_real_processes_find_a_narrow_count_where_it_wraps(bench, bits):
    reason = fault_found_by_processes(bench, f"wrap{bits}")
    episode = int(re.search(r"in episode (\d+)", reason)[1])
    wraps = round(episode / 2**bits)
    # A wrap leaves the ranks out of step, and they go on so for as long as one of them wins a race.
    # The tight loop has no late rank, so it is chance at which wrap it finds the fault.
    assert wraps >= 1 and -4 <= episode - wraps * 2**bits < 1000, reason


@needs_two_cpus
def test_a_fault_that_needs_a_late_rank_at_a_wrap_is_found_within_four_wraps(bench):
    reason = fault_found_by_processes(bench, "impatient", "--episodes", str(4 * 2**16 + 8))
    assert "left before" in reason, reason


@needs_two_cpus
def test_the_short_check_before_a_timed_run_finds_the_cheap_ones(bench):
    result = bench(2, "--plugin", BUILT, "-a", "stale-sense,spurious,good", *QUICK, status=1)
    assert [case["status"] for case in result.cases] == ["wrong", "wrong", "ok", "ok"]


@needs_relacy
@needs_two_cpus
def test_a_source_that_calls_mpi_is_loaded_by_the_model_checker(bench):
    (case,) = bench(2, "verify", "--plugin", ODD, "-a", "fences", "--episodes", "300").cases
    assert results_of(case)["ordering"] == "passed", case


@needs_relacy
@needs_two_cpus
@pytest.mark.slow
def test_an_odd_barrier_that_is_right_is_never_called_wrong(bench):
    # Whether its ordering and its wrap-around can be checked.
    can_check = {
        "fences": (True, True),
        "processor-fences": (True, True),
        "statics": (True, True),
        "own-futex": (False, True),
        "own-atomic": (False, True),
        "backs-off": (True, True),
        "calls-mpi": (False, False),
        "for-two": (True, True),
        "sets-up": (True, False),
        "indexing": (True, False),
        "slow-once": (True, True),
        "own-structure": (False, False),
    }
    result = bench(2, "verify", "--plugin", ODD, "-a", ",".join(can_check), "--episodes", "300")
    for case, checked in zip(result.cases, can_check.values(), strict=True):
        ordering, wrap = ("passed" if each else "not checked" for each in checked)
        expected = {"processes": "passed", "ordering": ordering, "wrap-around": wrap}
        assert results_of(case) == expected, case
    assert "at 2 ranks; a search" in result.case("for-two")["checks"]["ordering"]["detail"]
    assert "6 correct, 0 wrong or hung, 0 skipped, 6 without a fault but" in result.done.stdout


@needs_relacy
@pytest.mark.skipif(platform.machine() != "x86_64", reason="its assembly is x86's")
def test_a_fence_in_assembly_is_not_taken_for_a_missing_one(bench, tmp_path):
    fenced = "pause_processor();\n" + 'asm volatile("mfence" ::: "memory");\n  }'
    (tmp_path / "mine.cpp").write_text(WRONG.read_text().replace("pause_processor();\n  }", fenced))
    options = ["--plugin", tmp_path / "mine.cpp", "-a", "relaxed", "--episodes", "10"]
    assert "assembly" in bench(1, "verify", *options).cases[0]["checks"]["ordering"]["detail"]


def test_the_verdict_names_each_check_that_passed_or_did_not_run(bench):
    result = bench(2, "verify", "--plugin", BUILT, "-a", "good,tree/mpi", "--episodes", "100")
    good, tree = result.cases
    assert results_of(tree) == {"proof": "passed", "processes": "passed"}
    assert results_of(good) == {
        "processes": "passed",
        "ordering": "not checked",
        "wrap-around": "not checked",
    }
    text = " ".join(result.done.stdout.split())
    assert re.search(r"ordering not checked: (that takes its source|.*Install relacy-dev)", text)
    assert "wrap-around not checked: it takes its words to start at zero" in text
    assert "new words, signals, --wait" in text and "--wait nap" in text
    assert text.endswith(
        "1 correct, 0 wrong or hung, 0 skipped, 1 without a fault but not fully checked."
    )


@needs_relacy
def test_our_own_barriers_on_words_pass_every_check(bench):
    names = "counter,sense-reversal,combining-tree,grouped-counter"
    result = bench(3, "verify", "-a", names, "--episodes", "100")
    assert "4 correct" in result.done.stdout and "random interleavings" in result.done.stdout

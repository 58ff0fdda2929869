"""library, on whichever MPI the build has."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from conftest import (
    BENCH,
    BUILD,
    LAUNCHER,
    MPICH_4_0,
    OPEN_MPI,
    QUICK,
    SANITIZED,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    refusal,
    run,
    succeeds,
)

MONITORED = {"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": "1"}
COUNTER = "pml_monitoring_messages_count"
open_mpi_only = pytest.mark.skipif(not OPEN_MPI, reason="needs Open MPI's monitoring")
FORCING = "coll_tuned_barrier_algorithm" if OPEN_MPI else "MPIR_CVAR_BARRIER_INTRA_ALGORITHM"
RULES = "OMPI_MCA_coll_tuned_dynamic_rules_filename"


def statements(result, basis):
    return " ".join(
        each["text"] for each in result.ours["library"]["statements"] if each["basis"] == basis
    )


def test_it_says_what_the_barrier_does_and_measures_the_variants(bench):
    result = bench(2, "library", *QUICK)
    if OPEN_MPI:
        does, variants = "recursive_doubling algorithm", {"linear", "bruck", "two_proc"}
    elif result.ours["environment"]["mpi_device"] == "ch4:ucx":
        does = "dissemination barrier followed by a broadcast"
        variants = {"smp", "dissemination" if MPICH_4_0 else "k_dissemination"}
        assert "--enable-mpit-pvars" in result.done.stdout
    else:
        does, variants = "release_gather", {"k_dissemination", "posix_mpir", "composition_2"}
    assert does in statements(result, "source")
    timed = {case["parameters"]["variant"] for case in result.cases if case["median_ns"]}
    assert variants | {"default"} <= timed
    assert "futile-setting" not in result.warnings

    # They are read after the last variant has run.
    controls = result.ours["library"]["control_variables"]
    switched = "coll_tuned_barrier_algorithm" if OPEN_MPI else "MPIR_CVAR_BARRIER_INTRA_ALGORITHM"
    assert controls[switched] == ("ignore" if OPEN_MPI else "auto")
    for name, value in result.ours["advice"].items():
        assert f"{name}={value}" in result.done.stdout.partition("Advice")[2]
        assert "barrier" in name.lower() or name.endswith("use_dynamic_rules")


@mpich_only
@pytest.mark.parametrize(
    "setting, cure",
    [("DEVICE_COLLECTIVES=all", "=percoll"), ("COLLECTIVE_FALLBACK=error", "FALLBACK=silent")],
)
def test_a_variant_that_would_not_act_or_would_abort_is_skipped(bench, setting, cure):
    name, value = setting.split("=")
    result = bench(2, "library", *QUICK, env={f"MPIR_CVAR_{name}": value})
    smp = result.case("mpi-barrier:variant=smp")
    assert smp["status"] == "skipped" and cure in smp["reason"]


def test_settings_that_cannot_work_are_pointed_out(bench):
    forced = {
        "MPIR_CVAR_BARRIER_INTRA_ALGORITHM": "nb",
        "OMPI_MCA_coll_tuned_barrier_algorithm": "1",
    }
    errors = bench(2, "-a", "mpi-barrier", *QUICK, env=forced).done.stderr
    assert ("use_dynamic_rules=1" if OPEN_MPI else "DEVICE_COLLECTIVE=0 as well") in errors
    assert errors.count("has no such variable") == 1


def test_unknown_variants_and_variables_are_refused_with_the_valid_ones():
    assert "choose from: default, " in refusal(mpiexec(2, BENCH, "-a", "mpi-barrier:variant=7"))
    message = refusal(mpiexec(2, BENCH, "library", "--pvar", "nope", env=MONITORED))
    assert (COUNTER if OPEN_MPI else "--enable-mpit-pvars") in message


@pytest.mark.skipif(not OPEN_MPI, reason="needs Open MPI")
def test_the_sweep_that_measures_coll_sm_works_as_printed(bench, tmp_path):
    result = bench(2, "library", *QUICK, "--settings", tmp_path)
    assert result.ours["library"]["suggestions"][0]["name"] == "coll/sm"
    assert "already the best" not in " ".join(result.done.stdout.split())
    assert "OMPI_MCA_coll_sm_priority=100" in (tmp_path / "coll-sm.sh").read_text()
    briefly = result.done.stdout.splitlines()[-1].replace(" -- ", " --launches 1 -- --rounds 1 ")
    compared = succeeds(run("sh", "-ec", briefly, cwd=tmp_path)).stdout
    assert "OMPI_MCA_coll_sm_priority: unset -> 100" in compared

    raised = bench(2, "library", *QUICK, env={"OMPI_MCA_coll_sm_priority": "100"})
    assert "sm has a higher priority" in statements(raised, "observed")
    assert "Try coll/sm" not in raised.done.stdout


def source(script, launcher=LAUNCHER, **variables):
    """Under `set -eu`, with that launcher as the mpiexec on the path."""
    folder = Path(tempfile.mkdtemp(dir=script.parent))
    (folder / "mpiexec").write_text(f'#!/bin/sh\nexec {launcher} "$@"\n')
    (folder / "mpiexec").chmod(0o755)
    words = [f"{name}={value}" for name, value in variables.items()]
    words += [f"HOME={folder}", f"PATH={folder}:{os.defpath}", "sh", "-euc", '. "$0"; env', script]
    return succeeds(run("env", "-i", *words))


def sourced(script, **how):
    """The variables that are set afterwards."""
    lines = source(script, **how).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if "MPI" in line.partition("=")[0])


def win_for(bench, folder, value, **variables):
    """Writes the settings of a library in which the variant of that number is far ahead."""
    rigged = {"LD_PRELOAD": f"{BUILD}/tests/one_fast_variant.so", "FAST_CONTROL": FORCING}
    rigged |= {"FAST_VALUE": str(value), **variables}
    bench(2, "library", "--rounds", "12", "--settings", folder, env=rigged)
    return folder / "settings.sh"


def messages(bench, variables):
    """Of one MPI_Barrier of Open MPI's, at 2 and at 4 ranks."""
    options = ["-a", "mpi-barrier", "--ranks", "2,4", "--pvar", COUNTER, "--rounds", "1"]
    result = bench(4, *options, env=MONITORED | variables)
    return [sum(map(sum, case["pvars"][COUNTER]["by_rank"])) for case in result.cases]


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")
def test_the_library_obeys_the_settings_of_a_clear_win(bench, tmp_path):
    # double_ring in Open MPI, and nb in MPICH.
    script = win_for(bench, tmp_path / "my $ettings", 2 if OPEN_MPI else 1)
    said = source(script).stderr
    assert "x as fast at 2 ranks" in said and "one node" in said
    for other in ("echo 'mpiexec (Open MPI) 4.1.4'", "echo '    Version:   3.4.3'"):
        assert sourced(script, launcher=f"{other} #") == {}
        assert "nothing is set" in source(script, launcher=f"{other} #").stderr
    if OPEN_MPI:
        site = {RULES: "site.rules", f"OMPI_MCA_{FORCING}": "linear"}
        settings = sourced(script, **site)
        assert settings.pop(RULES) == "site.rules" and messages(bench, settings)[0] == 4
    else:
        result = bench(2, "library", *QUICK, env=sourced(script, **{FORCING: "smp"}))
        assert result.ours["library"]["control_variables"][FORCING] == "nb"
        assert "futile-setting" not in result.warnings


@open_mpi_only
@needs_two_cpus
def test_rules_override_a_forced_algorithm_where_they_won_and_displace_no_others(bench, tmp_path):
    two_proc, double_ring = 5, {
        "OMPI_MCA_coll_tuned_use_dynamic_rules": "1",
        f"OMPI_MCA_{FORCING}": "2",
    }
    script = win_for(bench, tmp_path / "forced", two_proc, **double_ring)
    assert "All hosts of a job must see" in source(script).stderr
    assert messages(bench, double_ring) == [4, 8]
    assert messages(bench, sourced(script, **double_ring)) == [2, 8]
    assert sourced(script, **{RULES: "site.rules"}) == {RULES: "site.rules"}

    (tmp_path / "site.rules").write_text("1\n2\n1\n1\n1\n0 1 0 0\n")
    site = double_ring | {RULES: str(tmp_path / "site.rules")}
    assert RULES not in sourced(win_for(bench, tmp_path / "site", two_proc, **site))


def test_without_a_win_the_settings_are_valid_and_empty(bench, tmp_path):
    bench(2, "library", "--rounds", "2", "--settings", tmp_path)
    assert sourced(tmp_path / "settings.sh") == {}
    unwritable = mpiexec(2, BENCH, "library", "--settings", tmp_path / "settings.sh")
    assert "cannot write" in refusal(unwritable)


@open_mpi_only
def test_the_observed_messages_name_the_algorithm(bench):
    result = bench(8, "library", "--ranks", "6,8", "--rounds", "1", env=MONITORED)
    matches = {each["case"]: each["matches"] for each in result.ours["library"]["messages"]}

    def matched(prefix):
        return matches[result.case(prefix)["name"]]

    assert matched("mpi-barrier/mpi/ranks:6")[0] == "linear"
    assert matched("mpi-barrier/mpi/ranks:8") == ["recursive-doubling"]
    assert matched("mpi-barrier:variant=linear/mpi/ranks:8")[0] == "linear"
    assert matched("mpi-barrier:variant=bruck/mpi/ranks:8") == ["dissemination"]
    assert "At 6 ranks its messages are those of linear" in statements(result, "observed")
    assert result.case("mpi-barrier:variant=two_proc/mpi/ranks:6")["status"] == "skipped"


@open_mpi_only
def test_the_library_counts_the_messages_that_explain_predicts(bench):
    result = bench(7, "-t", "mpi", "--pvar", COUNTER, "--rounds", "1", env=MONITORED)
    records = json.loads(run(BENCH, "explain", "--ranks", "7", "--json").stdout)
    # hierarchical depends on the ranks' CPUs, which both place alike.
    schedules = {each["algorithm"]: each["schedule"] for each in records if each["proved"]}
    assert len(schedules) >= 8
    for algorithm, schedule in schedules.items():
        counted = result.case(f"{algorithm}/mpi")["pvars"][COUNTER]
        assert (counted["labelled_by"], counted["labels"]) == ("peer", list("0123456"))
        signals = [[peer for step in steps for peer in step["signal"]] for steps in schedule]
        assert counted["by_rank"] == [[sent.count(peer) for peer in range(7)] for sent in signals]

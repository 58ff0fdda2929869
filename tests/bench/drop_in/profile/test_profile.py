"""barrier-run --profile. uneven.c has the programs whose imbalance is known."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import (
    BUILD,
    LAUNCHER,
    OPEN_MPI,
    PRELOAD,
    ROOT,
    RUN,
    SANITIZED,
    build_fortran,
    finish,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    run,
    small_disk,
    start,
    succeeds,
    wait_until,
)

UNEVEN = BUILD / "tests/uneven"
SEMANTICS = BUILD / "tests/semantics"
TWO_NODES = {"MPIR_CVAR_NOLOCAL": "1", "BARRIER_BENCH_NODES": "mpi"}
HAS_LIBDW = "libdw" in run("ldd", BUILD / "bench/libbarrier_bench_profile.so").stdout
needs_libdw = pytest.mark.skipif(not HAS_LIBDW, reason="needs libdw")
sanitizer_first = pytest.mark.skipif(SANITIZED, reason="a sanitizer must be loaded first")


class Profile:
    def __init__(self, path, done):
        self.fields = json.loads(path.read_text())["barrier_profile"]
        self.sites = self.fields["sites"]
        self.done = done


@pytest.fixture
def profile(tmp_path):
    def launch(program, words="", options="", ranks=2, env=None):
        command = [RUN, "--profile", "p.json", *options.split(), program, *words.split()]
        return Profile(
            tmp_path / "p.json", succeeds(mpiexec(ranks, *command, env=env, cwd=tmp_path))
        )

    return launch


@needs_two_cpus
@pytest.mark.parametrize(
    "options, env",
    [
        ("-a mpi-barrier", {}),
        ("-a tree", {"BARRIER_BENCH_TAKE_OVER": "5"}),
        pytest.param("", TWO_NODES, marks=mpich_only),
    ],
)
def test_a_known_imbalance_is_found_with_its_rank_in_the_world(profile, options, env):
    found = profile(UNEVEN, "late", options, env=env)
    (site,) = found.sites
    waited_ns, times_late = map(int, found.done.stdout.split())
    assert site["calls"] == 20 and site["last_arrivals"]["1"] >= times_late > 0
    assert site["imbalance_ns"] == pytest.approx(waited_ns, rel=0.15)
    assert found.fields["nodes"] == (2 if env == TWO_NODES else 1)
    assert found.fields["replaced_calls"] == (15 if "tree" in options else 0)
    assert "barriers took" in found.done.stderr.splitlines()[0]
    assert "rank 1 caused" in found.done.stderr
    assert "rank 1 was off its CPU" in found.done.stderr
    assert sum(site["histogram"].values()) == 40 and site["p50_ns"] <= site["max_ns"]


@needs_libdw
def test_ranks_that_come_from_different_places_are_matched(profile):
    reader, writer = profile(UNEVEN, "two-places").sites
    assert [each["where"].split()[0] for each in (reader, writer)] == ["reader", "writer"]
    assert reader["calls"] == writer["calls"] == 10
    assert sorted(reader["last_arrivals"]) == ["0", "1"]
    assert reader["imbalance_ns"] > writer["imbalance_ns"]


@needs_libdw
@pytest.mark.parametrize("strip", ["", "--strip-debug", "--strip-all"])
def test_a_site_is_named_as_well_as_its_file_allows(profile, tmp_path, strip):
    program = shutil.copy(UNEVEN, tmp_path / 'un"even')
    if strip:
        succeeds(run("strip", strip, program))
    names = [site["where"] for site in profile(program, "two-places" if strip else "late").sites]
    source = Path(__file__).with_name("uneven.c").read_text()
    line = source[: source.index("The line of `late`")].count("\n") + 1
    expected = {
        "": f"late at uneven.c:{line}",
        "--strip-debug": r'reader at un"even\+0x\w+',
        "--strip-all": r'un"even\+0x\w+',
    }
    assert re.fullmatch(expected[strip], names[0])


@pytest.mark.parametrize(
    "scenario, ranks, calls",
    [
        ("goodbye", 2, 70),
        ("inside-finalize", 2, 71),
        ("inside-free", 2, 140),
        ("wildcard", 2, 71),
        ("leaves-no-trace", 2, 70),
        ("invalid", 2, 70),
        ("threads", 2, 4 * 134),
        ("split-and-freed", 4, 7 * 71),
        ("self-and-inter", 4, 5 * 70),
        ("barriers 35000", 3, 35000),
        ("session", 2, 71),
        ("session-beside-world", 2, 71),
    ],
)
def test_the_drop_ins_promises_hold_and_each_barrier_counts_once(profile, scenario, ranks, calls):
    if "session" in scenario and mpiexec(1, SEMANTICS, scenario).returncode == 77:
        pytest.skip("needs MPI 4")
    assert profile(SEMANTICS, scenario, ranks=ranks).fields["calls"] == calls


def test_pcontrol_stops_resumes_and_forgets(profile):
    found = profile(UNEVEN, "controlled")
    assert found.fields["calls"] == 3 + 40
    assert 0 < found.fields["wall_ns"] <= int(found.done.stdout)


@pytest.mark.parametrize("algorithm", ["tuned", "mpi-barrier"])
def test_it_says_which_barriers_stay_the_librarys_and_its_advice_fits(profile, algorithm):
    found = profile(UNEVEN, "mostly-alone", f"-a {algorithm}")
    assert found.fields["kept_calls"] == {"too_early": 8, "one_rank": 10000}
    assert re.search("replaced? 12 of 10020 .*10000 on communicators of one", found.done.stderr)
    assert "not worth it" in found.fields["advice"]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_killed_job_leaves_an_incomplete_profile_and_an_earlier_one_stays(
    profile, tmp_path, is_first
):
    path = tmp_path / ("p.json" if is_first else "p.partial.json")
    earlier = (ROOT / "tests/scripts/formats/profile-1.json").read_text()
    if not is_first:
        (tmp_path / "p.json").write_text(earlier)
    job = start(LAUNCHER, "-n", 2, RUN, "--profile", tmp_path / "p.json", UNEVEN, "endless")
    try:
        # The slow steps are far too few to fill a batch that suited the burst.
        wait_until(lambda: path.exists() and len(Profile(path, None).sites) == 2)
    finally:
        job.terminate()
        finish(job)
    assert not Profile(path, None).fields["complete"]
    if is_first:
        succeeds(run(BUILD / "barrier-plot", path, "-o", tmp_path / "plots"))
        assert "cut short" in (tmp_path / "plots/index.html").read_text()
    else:
        assert (tmp_path / "p.json").read_text() == earlier
        assert profile(UNEVEN, "either-order").fields["complete"] and not path.exists()


def test_freeing_a_communicator_waits_for_nobody(profile):
    assert profile(UNEVEN, "either-order").fields["calls"] == 2


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="the sanitizer has a heap of its own")
@pytest.mark.parametrize("turns, barriers", [(20, 20_000), (3000, 20)])
def test_memory_grows_neither_with_calls_nor_with_communicators(profile, turns, barriers):
    found = profile(UNEVEN, f"many {turns} {barriers}", "-a dissemination")
    assert found.fields["calls"] == turns * barriers
    assert int(found.done.stdout) < 300_000


@sanitizer_first
@needs_libdw
@pytest.mark.parametrize("module", ["mpi", "mpi_f08"])
def test_fortran_is_profiled(profile, tmp_path, module):
    (tmp_path / "loop.f90").write_text(
        f"""program loop
        use {module}
        integer :: turn, error
        call MPI_Init(error)
        do turn = 1, 120
          call MPI_Barrier(MPI_COMM_WORLD, error)
          if (turn == 100) call MPI_Pcontrol(0)
        end do
        call MPI_Finalize(error)
        end
        """
    )
    (site,) = profile(build_fortran(tmp_path / "loop.f90", tmp_path, "-g")).sites
    assert (site["where"], site["calls"]) == ("loop at loop.f90:6", 100)


@pytest.mark.skipif(not OPEN_MPI, reason="needs an MPI library that can spawn")
def test_barriers_with_another_job_are_not_split_and_a_spawned_job_has_its_own_file(
    profile, tmp_path
):
    found = profile(SEMANTICS, "spawn", ranks=1)
    assert found.fields["calls"] == 141 and "not split" in found.done.stderr
    assert all(site["unsplit_ns"] > 0 == site["barrier_ns"] for site in found.sites)
    everywhere = {"LD_PRELOAD": str(PRELOAD), "BARRIER_BENCH_PROFILE": str(tmp_path / "p.json")}
    succeeds(mpiexec(1, SEMANTICS, "spawn", env=everywhere))
    assert len(list(tmp_path.glob("p.spawned-*.json"))) == 1


def test_a_program_with_no_barrier_says_so_under_a_plain_preload(tmp_path):
    settings = [f"LD_PRELOAD={PRELOAD}", f"BARRIER_BENCH_PROFILE={tmp_path}/p.json"]
    done = succeeds(mpiexec(2, "env", *settings, UNEVEN, "nothing"))
    assert "called no barrier" in done.stderr and Profile(tmp_path / "p.json", done).sites == []


@pytest.mark.parametrize("path", ["absent/p.json", "."])
def test_a_path_that_cannot_be_written_gets_one_warning_and_then_the_summary(tmp_path, path):
    done = succeeds(mpiexec(2, RUN, "--profile", tmp_path / path, UNEVEN, "either-order"))
    assert done.stderr.count("warning") == 1 and "cannot write" in done.stderr.splitlines()[0]
    assert "barriers took" in done.stderr and list(tmp_path.iterdir()) == []


def test_a_disk_that_fills_up_meanwhile_costs_only_the_file(tmp_path):
    program = [RUN, "--profile", tmp_path / "p.json", SEMANTICS, "filling", tmp_path / "x"]
    done = succeeds(run(*small_disk(tmp_path, "64k"), LAUNCHER, "-n", "2", *program))
    assert "barriers took" in done.stderr and "No space left" in done.stderr


def test_a_program_that_aborts_leaves_an_earlier_profile_as_it_was(tmp_path):
    earlier = (ROOT / "tests/scripts/formats/profile-1.json").read_text()
    (tmp_path / "p.json").write_text(earlier)
    assert mpiexec(2, RUN, "--profile", tmp_path / "p.json", UNEVEN, "abort").returncode != 0
    assert (tmp_path / "p.json").read_text() == earlier


def test_the_example_gives_the_same_answer_under_the_drop_in(profile):
    stencil, words = BUILD / "examples/stencil", "150 4 50"
    alone = succeeds(mpiexec(1, stencil, "150", "10")).stdout
    assert profile(stencil, words).done.stdout.split(";")[1] == alone.split(";")[1]
    assert float(alone.split()[-2]) > 50

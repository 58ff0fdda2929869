"""Unmodified programs under the drop-in. semantics.cpp has the scenarios."""

import re
import sys
from pathlib import Path

import pytest
from conftest import (
    BUILD,
    FAULTY,
    LAUNCHER,
    MPICH_4_0,
    OPEN_MPI,
    PRELOAD,
    RUN,
    build_fortran,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    run,
    small_disk,
    succeeds,
)
from served import (
    SEMANTICS,
    TWO_NODES,
    counts,
    falls_back,
    play,
    program,
    replacements,
    sanitizer_first,
)


@pytest.mark.parametrize("options", ["", "-a dissemination/mpi", "--wait nap"])
@pytest.mark.parametrize(
    "scenario",
    """pending-messages one-sided wildcard invalid leaves-no-trace yields inside-finalize goodbye
    inside-free""".split(),
)
def test_mpi_keeps_its_meaning(scenario, options):
    assert len(replacements(play(scenario, options))) == 1


def test_a_rank_that_never_waits_still_makes_progress():
    assert len(replacements(play("never-waiting", "-a counter"))) == 1


def test_a_rank_that_was_off_its_cpu_catches_up_before_it_leaves():
    assert len(replacements(play("buffered"))) == 1


def test_the_world_is_taken_over_after_eight_barriers():
    assert replacements(play("barriers 7")) == []
    report = play("barriers 9", "-a Tree:radix=3")
    assert replacements(report) == [("tree:radix=3/shm", 1, 1, 2)]
    assert "the library ran 8 barriers" in report


@pytest.mark.parametrize(
    "scenario, expected",
    [
        ("duplicates 200 63", []),
        # Four set-ups are lent. Further ones are earned by the barriers that were replaced.
        ("duplicates 200 74", [(4 * 10, 4, 2)]),
        (f"duplicates 6 {64 + 8192}", [(6 * 8192, 6, 2)]),
    ],
)
@needs_two_cpus
def test_set_up_is_paid_for_out_of_barriers(scenario, expected):
    assert counts(play(scenario, env={"WITH_THREADS": "1"})) == expected


def test_without_threads_all_communicators_of_the_whole_job_share_one_set_up():
    assert counts(play("duplicates 200 74")) == [(200 * 10, 200, 2)]


def test_only_barriers_that_hold_communicators_are_limited_and_freed_ones_make_room():
    forced, over_mpi = {"BARRIER_BENCH_TAKE_OVER": "1"}, "-a dissemination/mpi"
    assert counts(play("kept-duplicates 100 2", env=forced)) == [(100, 100, 2)]
    assert counts(play("kept-duplicates 100 2", over_mpi, env=forced)) == [(64, 64, 2)]
    assert counts(play("duplicates 100 2", over_mpi, env=forced)) == [(100, 100, 2)]


def test_a_reused_handle_gets_the_barrier_of_its_new_ranks():
    served = [each[1:] for each in counts(play("split-and-freed", ranks=4))]
    assert sorted(served) == [(1, 2), (1, 4), (2, 2), (3, 2)]


def test_threads_set_up_their_communicators_side_by_side():
    assert [each[1] for each in counts(play("threads"))] == [4]


def test_self_and_intercommunicators_stay_with_the_library():
    report = play("self-and-inter", ranks=4)
    assert replacements(report) == [] and "the library ran 140 barriers" in report


@pytest.mark.skipif(not OPEN_MPI, reason="needs an MPI library that can spawn")
@pytest.mark.parametrize("options", ["", "--wait nap"])
def test_a_spawned_job_needs_no_drop_in_and_ends_alone_once_it_is_disconnected(options):
    report = play("spawn", options, ranks=1)
    assert replacements(report) == [] and "the library ran 141 barriers" in report


@pytest.mark.parametrize("scenario", ["session", "session-beside-world"])
def test_a_program_of_sessions_is_served(scenario):
    done = mpiexec(2, *program(scenario))
    if done.returncode == 77:
        pytest.skip("needs MPI 4")
    assert counts(succeeds(done).stderr) == [(7, 1, 2)]


@sanitizer_first
@pytest.mark.parametrize(
    "head, error",
    [
        ("include 'mpif.h'", ", error"),
        ("use mpi", ", error"),
        ("use mpi_f08", ", error"),
        ("use mpi_f08", ""),
    ],
)
def test_fortran_is_served(tmp_path, head, error):
    (tmp_path / "loop.f90").write_text(
        f"""{head}
        integer :: turn, error
        call MPI_Init(error)
        do turn = 1, 100
          error = -1
          call MPI_Barrier(MPI_COMM_WORLD{error})
          if (error /= {0 if error else -1}) stop 3
        end do
        call MPI_Finalize(error)
        end
        """
    )
    done = succeeds(mpiexec(2, RUN, "--verbose", build_fortran(tmp_path / "loop.f90", tmp_path)))
    assert counts(done.stderr) == [(92, 1, 2)]


@sanitizer_first
def test_a_program_that_loads_mpi_late_and_privately_is_served():
    script = (
        "import ctypes, sys; ctypes.CDLL(sys.argv[1]).main(2, (ctypes.c_char_p * 3)(b'x', b'9'))"
    )
    done = mpiexec(
        2, RUN, "--verbose", sys.executable, "-c", script, BUILD / "tests/loaded_late.so"
    )
    assert counts(succeeds(done).stderr) == [(10 + 11 * 9 - 8, 1, 2)]


@sanitizer_first
def test_mpi4py_is_served():
    python = Path(LAUNCHER).with_name("python3")
    if (
        LAUNCHER.startswith("/usr")
        or not python.exists()
        or run(python, "-c", "import mpi4py").returncode
    ):
        pytest.skip("needs mpi4py beside the launcher")
    script = "from mpi4py import MPI\nfor _ in range(100): MPI.COMM_WORLD.Barrier()"
    assert counts(succeeds(mpiexec(2, RUN, "--verbose", python, "-c", script)).stderr) == [
        (92, 1, 2)
    ]


def test_a_child_process_loads_neither_mpi_nor_cpp():
    maps = succeeds(run(RUN, "cat", "/proc/self/maps")).stdout
    assert PRELOAD.name in maps and not re.search(r"libmpi|libstdc|libbarrier_bench\.", maps)


def test_shared_memory_is_unlinked_while_it_is_in_use():
    mappings = succeeds(mpiexec(2, *program("mappings"))).stdout.splitlines()
    assert [line.endswith("(deleted)") for line in mappings] == [True, True]


@sanitizer_first
def test_a_profiler_still_sees_mpi_finalize():
    done = mpiexec(2, "env", f"LD_PRELOAD={BUILD}/tests/profiler.so", *program("barriers 9"))
    assert counts(done.stderr) == [(1, 1, 2)] and done.stderr.count("the profiler writes") == 2


def test_a_plain_ld_preload_takes_the_same_settings():
    settings = ["BARRIER_BENCH_VERBOSE=1", "BARRIER_BENCH_ALGORITHM=faulty"]
    done = mpiexec(2, "env", f"LD_PRELOAD={PRELOAD}:{FAULTY}", *settings, SEMANTICS, "world")
    assert replacements(succeeds(done).stderr) == [("faulty/shm", 63, 1, 2)]


@pytest.mark.parametrize("warm_up", [0, 100])
@pytest.mark.parametrize("options", ["", "-a mpi-barrier", "-a dissemination/mpi"])
def test_under_nap_a_long_wait_leaves_the_cpu(options, warm_up):
    done = succeeds(mpiexec(2, *program(f"idle {warm_up}", f"--wait nap {options}")))
    assert float(done.stdout) < 0.4


@mpich_only
@pytest.mark.parametrize("options", ["", "-a hierarchical", "-a tuned/shm --wait nap"])
@pytest.mark.parametrize("scenario", ["world", "one-sided"])
def test_several_nodes_get_two_levels(scenario, options):
    report = play(scenario, options, ranks=5, env=TWO_NODES)
    assert counts(report) == [(63, 1, 5)] and "in two levels on 2 nodes" in report


@mpich_only
def test_ranks_that_mpi_calls_nodes_share_memory_unless_its_word_is_taken():
    report = play("world", env={"MPIR_CVAR_NOLOCAL": "1"})
    assert counts(report) == [(63, 1, 2)] and "two levels" not in report
    report = play("world", env={"MPIR_CVAR_NOLOCAL": "1", "BARRIER_BENCH_NODES": "mpi"})
    assert "the library ran 71 barriers" in report and "warning" not in report


@pytest.mark.skipif(not MPICH_4_0, reason="needs a library that can do without /dev/shm")
def test_ranks_that_see_another_dev_shm_make_another_node():
    elsewhere = [":", "-n", "1", *small_disk("/dev/shm", "64m"), *program("world")]
    apart = {"MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "self,sysv"}
    assert (
        "two levels on 2 nodes"
        in succeeds(mpiexec(2, *program("world"), *elsewhere, env=apart)).stderr
    )


def test_with_dev_shm_full_the_library_goes_on_after_one_warning():
    launch = [*small_disk("/dev/shm", "64m"), LAUNCHER, "-n", "2", *program("filling /dev/shm/x")]
    assert falls_back(succeeds(run(*launch)).stderr, "too small or full")


@pytest.mark.skipif(not MPICH_4_0, reason="needs a library that can do without /dev/shm")
def test_without_dev_shm_the_library_goes_on_after_one_warning():
    launch = [*small_disk("/dev/shm", "1m,ro"), LAUNCHER, "-n", "2", *program("duplicates 2 70")]
    assert falls_back(succeeds(run(*launch, env={"UCX_TLS": "self,sysv"})).stderr, "Read-only")


@mpich_only
def test_when_contexts_run_out_only_a_barrier_over_messages_falls_back():
    assert counts(play("out-of-contexts")) == [(63, 1, 2)]
    assert falls_back(play("out-of-contexts", "-a dissemination/mpi"), "MPI reports")


@pytest.mark.parametrize(
    "name, value",
    [("ALGORITHM", name) for name in ("nope", "tree:radix=0", "pthread", "ck-centralized")]
    + [("WAIT", "spin"), ("TAKE_OVER", "0"), ("TUNE_AFTER", "soon"), ("NODES", "all")],
)
def test_a_setting_that_is_no_use_gets_one_warning_and_the_librarys_barrier(name, value):
    assert falls_back(play("world", env={f"BARRIER_BENCH_{name}": value}), f"BARRIER_BENCH_{name}")


def test_a_program_of_another_mpi_library_runs_on_its_own_barrier():
    done = succeeds(mpiexec(2, RUN, BUILD / "tests/other_mpi_user"))
    assert sorted(done.stdout.split()) == ["5"] * 2 + ["Fortran"] * 2 + ["world"] * 200
    assert falls_back(done.stderr, "built for another MPI library")


@pytest.mark.parametrize("other", ["tree", "nope", "mpi-barrier"])
def test_ranks_that_disagree_fall_back_together(other):
    done = mpiexec(
        1, *program("world", "-a counter"), ":", "-n", "1", *program("world", f"-a {other}")
    )
    assert falls_back(succeeds(done).stderr, "differs between ranks")

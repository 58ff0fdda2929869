"""The seven rules of docs/in-your-program.md, in order. rules.cpp has most of the programs."""

import os
import re
import select

import pytest
from conftest import (
    BUILD,
    FAULTY,
    LAUNCHER,
    MPICH_4_0,
    OPEN_MPI,
    PRELOAD,
    RUN,
    TIMEOUT_S,
    build_fortran,
    finish,
    mpich_only,
    mpiexec,
    needs_two_cpus,
    run,
    start,
    succeeds,
)
from served import SEMANTICS, counts, falls_back, play, program, sanitizer_first

RULES = BUILD / "tests/rules"
KINDS = ["", "-a dissemination/mpi"]
EARLY = {"BARRIER_BENCH_TAKE_OVER": "1"}


def keeps_rule(scenario, options="", ranks=2, env=None):
    """The replacements, of a program that ends well and in silence."""
    done = mpiexec(ranks, RUN, "--verbose", *options.split(), RULES, *scenario.split(), env=env)
    assert succeeds(done).stdout == "done\n" * ranks
    assert all(re.search(r"preload: .* ran \d", line) for line in done.stderr.splitlines())
    return counts(done.stderr)


@pytest.mark.parametrize("options", [*KINDS, "-a mpi-barrier", "--wait nap"])
def test_a_pending_duplicate_is_not_disturbed(options):
    assert keeps_rule("pending-duplicate", options) == [(12, 1, 2)] * ("mpi-barrier" not in options)


@pytest.mark.parametrize("options", KINDS)
def test_a_communicator_may_be_freed_with_requests_pending(options):
    assert keeps_rule("pending-requests", options) == [(36, 1, 2)]


@pytest.mark.parametrize("early, late, ranks", [(7, 3, 2), (9, 1, 4)])
@pytest.mark.parametrize("options", ["-a dissemination/shm", "-a tree/mpi"])
def test_barriers_work_in_an_exit_handler(options, early, late, ranks):
    assert keeps_rule(f"exit-handler {early} {late}", options, ranks) == [(2, 1, ranks)]


@pytest.mark.skipif(MPICH_4_0 or OPEN_MPI, reason="needs a library that can start twice")
def test_a_second_session_gets_a_barrier_of_its_own():
    assert keeps_rule("two-sessions") == [(14, 2, 2)]


def test_a_session_whose_ranks_never_meet_is_left_alone(tmp_path):
    assert keeps_rule("lonely-session", ranks=1) == []
    done = mpiexec(1, RUN, "--profile", tmp_path / "p.json", RULES, "lonely-session")
    assert falls_back(succeeds(done).stderr, "a job of one rank gets no profile")


@sanitizer_first
@pytest.mark.skipif(OPEN_MPI, reason="the library gives the callback an uninitialised handle")
def test_a_barrier_in_a_callback_of_mpi_f08_leaves_nothing_behind(tmp_path):
    (tmp_path / "callback.f90").write_text(
        """subroutine on_delete(comm, key, value, extra, error)
          use mpi_f08
          type(MPI_Comm) :: comm
          integer :: key, error
          integer(kind=MPI_ADDRESS_KIND) :: value, extra
          call MPI_Barrier(comm, error)
        end subroutine

        use mpi_f08
        type(MPI_Comm) :: comm
        integer :: key, rank, turn, i
        integer(kind=MPI_ADDRESS_KIND) :: nothing = 0
        procedure(MPI_Comm_delete_attr_function) :: on_delete
        call MPI_Init()
        call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, key, nothing)
        do turn = 1, 2
          call MPI_Comm_dup(MPI_COMM_WORLD, comm)
          call MPI_Comm_set_attr(comm, key, nothing)
          do i = 1, 70
            call MPI_Barrier(comm)
          end do
          call MPI_Comm_free(comm)
        end do
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        call MPI_Comm_split(MPI_COMM_WORLD, rank, 0, comm)
        if (rank == 0) call MPI_Barrier(comm)
        call MPI_Finalize()
        end
        """
    )
    done = mpiexec(2, RUN, "--verbose", build_fortran(tmp_path / "callback.f90", tmp_path))
    assert counts(succeeds(done).stderr) == [(12, 2, 2)]


@pytest.mark.parametrize("scenario, windows", [("barriers 100", 1), ("duplicates 3 70", 3)])
def test_a_plug_in_frees_its_window_before_mpi_ends(scenario, windows):
    report = play(scenario, f"--plugin {BUILD}/tests/window_plugin.so -a fence")
    assert report.count("the window is freed") == 2 * windows


@mpich_only
def test_a_program_keeps_its_communicators_however_many_are_replaced():
    alone = succeeds(mpiexec(2, RULES, "count-communicators")).stdout
    served = succeeds(mpiexec(2, RUN, "--verbose", RULES, "count-communicators", env=EARLY))
    assert counts(served.stderr) == [(100, 100, 2)]
    (before,), (after,) = (re.findall(r"\d+", text) for text in (alone, served.stdout))
    assert int(before) - int(after) <= 2  # The job's own.


@sanitizer_first
def test_no_destructor_of_the_drop_in_runs_at_exit():
    """It would before the program's older exit handlers, which may still call barriers."""
    libraries = "barrier_bench_drop_in.so", "barrier_bench_profile.so"
    for library in libraries:
        assert (
            "__cxa_atexit" not in succeeds(run("nm", "-Du", BUILD / f"bench/lib{library}")).stdout
        )


@needs_two_cpus
@pytest.mark.parametrize(
    "algorithm",
    [
        "dissemination:entry-fence=lock",
        "dissemination",
        "tree",
        "sense-reversal",
        "tuned",
    ],
)
def test_streaming_stores_are_ordered(algorithm):
    done = mpiexec(2, RUN, "--verbose", "-a", algorithm, RULES, "streaming", 20000)
    assert sum(each[0] for each in counts(succeeds(done).stderr)) == 2 * 20000


@pytest.mark.parametrize("options", KINDS)
def test_the_error_handler_stays_the_programs(options):
    assert keeps_rule("error-handler", options) == [(68, 2, 2)]


@pytest.mark.skipif(not OPEN_MPI, reason="needs a library that tolerates faults")
@pytest.mark.parametrize("dies", [0, 1])
def test_a_revoked_communicator_or_a_dead_rank_gives_the_librarys_error(dies):
    done = mpiexec(2, "--with-ft", "ulfm", RUN, RULES, "fault", dies)
    assert done.stdout.count("done") == 2 - dies and "barrier-bench" not in done.stderr


def test_a_barrier_after_the_end_gets_the_librarys_message():
    alone, served = (mpiexec(1, *way, RULES, "after-finalize") for way in ([], [RUN]))
    words = [re.sub(r"\d+", "", done.stderr) for done in (alone, served)]
    assert words[0] == words[1] != "" and alone.returncode == served.returncode != 0


def test_a_stand_in_for_mpi_gets_its_calls_alone_and_as_a_ranks_child():
    user = BUILD / "tests/stand_in_user"
    alone = run(RUN, "--verbose", user)
    assert (alone.returncode, alone.stdout, alone.stderr) == (0, "done\n", "")
    child = mpiexec(2, RUN, "sh", "-c", '"$0" && exec "$1" world', user, SEMANTICS)
    assert (child.returncode, child.stdout, child.stderr) == (0, "done\n" * 2, "")


@pytest.mark.parametrize("options", ["", "--wait nap", "--profile p.json"])
@pytest.mark.parametrize("served_first", [True, False])
def test_where_a_rank_lacks_the_drop_in_the_library_keeps_the_job(tmp_path, options, served_first):
    one, other = (program("world", options), [SEMANTICS, "world"])[:: 1 if served_first else -1]
    done = mpiexec(1, *one, ":", "-n", "1", *other, cwd=tmp_path)
    assert falls_back(succeeds(done).stderr, "some ranks lack the drop-in")


@sanitizer_first
@mpich_only
@pytest.mark.slow
def test_no_job_is_ended_for_a_rank_that_is_slow_or_absent(tmp_path):
    profiled = program("world", f"--profile {tmp_path}/p.json")
    held = ["env", f"LD_PRELOAD={BUILD}/tests/slow_start.so", "HOLD=23", *profiled]
    two_hosts = ["-launcher", "fork", "-hosts", "localhost,127.0.0.1"]
    # Side by side, since each takes over 20 s.
    slow = start(LAUNCHER, "-n", "1", *profiled, ":", "-n", "1", *held)
    mixed = start(
        LAUNCHER,
        *two_hosts,
        "-n",
        "1",
        *program("world"),
        ":",
        "-n",
        "1",
        SEMANTICS,
        "barriers",
        "0",
    )
    try:
        assert counts(succeeds(finish(slow)).stderr) == [(63, 1, 2)]
        assert (tmp_path / "p.json").exists()
        assert select.select([mixed.stderr], [], [], TIMEOUT_S)[0]
        assert "if some lack the drop-in" in os.read(mixed.stderr.fileno(), 4096).decode()
        assert mixed.poll() is None
    finally:
        mixed.terminate()
        finish(mixed)


@sanitizer_first
@pytest.mark.skipif(not MPICH_4_0, reason="others take too long with so many ranks")
def test_costs_depend_on_the_node_and_not_on_the_job():
    def costs(ranks):
        nodes = {"MPIR_CVAR_NUM_CLIQUES": str(ranks // 2), **EARLY}
        # With a plug-in, the drop-in shares the program's `operator new`.
        user = [RUN, "--verbose", "--plugin", FAULTY, BUILD / "tests/costs"]
        done = succeeds(mpiexec(ranks, *user, env=nodes))
        assert f"two levels on {ranks // 2} nodes" in done.stderr
        return [int(word) for word in done.stdout.split()]

    small, large = costs(4), costs(16)
    assert min(small) > 0 and large == pytest.approx(small, abs=32)


@sanitizer_first
@needs_two_cpus
@pytest.mark.parametrize("options", [*KINDS, "-a layered", "--profile p.json"])
def test_every_stage_fits_a_stack_of_32_kib(tmp_path, options):
    command = [RUN, "--verbose", *options.split(), RULES, "small-stack", "70000"]
    done = mpiexec(2, *command, env={"BARRIER_BENCH_TUNE_AFTER": "10"}, cwd=tmp_path)
    assert sum(each[0] for each in counts(succeeds(done).stderr)) == 70000 - 8


@sanitizer_first
def test_a_tool_that_takes_the_barriers_first_is_named():
    both = f"LD_PRELOAD={BUILD}/tests/profiler.so:{PRELOAD}"
    done = succeeds(mpiexec(2, "env", both, SEMANTICS, "world"))
    assert falls_back(done.stderr, "profiler.so defines MPI_Barrier")


def test_a_second_name_for_the_profile_is_not_ignored_in_silence(tmp_path):
    one, other = (program("world", f"--profile {name}.json") for name in "ab")
    report = succeeds(mpiexec(1, *one, ":", "-n", "1", *other, cwd=tmp_path)).stderr
    assert report.count("warning") == 1 and "Only the first is written" in report
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]


@sanitizer_first
@pytest.mark.skipif(not MPICH_4_0, reason="needs a library that is all in C")
def test_a_program_that_brings_an_older_cpp_library_keeps_the_drop_in(tmp_path):
    (tmp_path / "versions").write_text("GLIBCXX_3.4 { global: *; };")
    flags = ["-shared", "-Wl,-soname,libstdc++.so.6,--version-script=versions", "-o", "old.so"]
    succeeds(run("cc", "-x", "c", "/dev/null", *flags, cwd=tmp_path))
    user = [RUN, "--verbose", "--profile", "p.json", BUILD / "tests/uneven", "late"]
    done = mpiexec(2, "env", f"LD_PRELOAD={tmp_path}/old.so", *user, env=EARLY, cwd=tmp_path)
    assert counts(succeeds(done).stderr) == [(19, 1, 2)] and (tmp_path / "p.json").exists()

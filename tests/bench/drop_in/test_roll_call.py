"""A job in which all ranks have the drop-in never hangs for it, whatever jobs came before or run
beside it."""

import ctypes
import os
import shlex
from pathlib import Path

import pytest
from conftest import LAUNCHER, OPEN_MPI, finish, mpich_only, mpiexec, run, start, succeeds, unshare
from served import SEMANTICS, counts, falls_back, program, sanitizer_first

WHOLE = [(63, 1, 2)]
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
INHERITED = {"PMIX_NAMESPACE": f"batch.{os.getpid()}", "SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0"}
# MPICH 5 itself refuses to choose between Hydra's variables and those of PMIx.
INHERITED["MPIR_CVAR_PMI_VERSION"] = "1"
# As srun would start them, for a library that Hydra really serves.
AS_UNDER_SRUN = (
    "unset MPI_LOCALNRANKS MPI_LOCALRANKID; export SLURM_PROCID=$PMI_RANK SLURM_LOCALID=$PMI_RANK "
    "SLURM_STEP_NUM_TASKS=2 SLURM_STEP_TASKS_PER_NODE=2; "
)
LAUNCHERS = ["", pytest.param(AS_UNDER_SRUN, marks=mpich_only, id="srun")]


def with_script(script, *command):
    return [LAUNCHER, "-n", 2, "sh", "-c", script + '; exec "$@"', "sh", *command]


def dies_in_its_start(rank):
    """A script that kills this rank while the other one waits in MPI_Init."""
    return f"[ {RANK} != {rank} ] || {{ sleep 1; kill -KILL $$; }}"


def lacks_the_drop_in(rank):
    return f'[ {RANK} != {rank} ] || exec "{SEMANTICS}" world'


def system_v_memory(column):
    heading, *rows = map(str.split, Path("/proc/sysvipc/shm").read_text().splitlines())
    return [int(row[heading.index(column)]) for row in rows]


@sanitizer_first
@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("dead", [0, 1])
def test_a_job_that_died_in_its_start_leaves_nothing_that_misleads_the_next(launcher, dead):
    dies = launcher + dies_in_its_start(dead)
    assert run(*with_script(dies, *program("world")), env=INHERITED).returncode != 0
    is_late = f"{launcher}[ {RANK} = {dead} ] || sleep 0.5"
    done = succeeds(run(*with_script(is_late, *program("world")), env=INHERITED))
    assert counts(done.stderr) == WHOLE


def after_a_dead_job_with_the_same_process_ids(script):
    """The report of a job whose ranks run `script` first. Process ids wrap round on any busy node,
    and begin anew in each container."""
    private = unshare("--pid", "--fork", "--kill-child", "--mount-proc")
    rewind = "echo 100 >/proc/sys/kernel/ns_last_pid"
    if run(*private, "sh", "-c", rewind).returncode:
        pytest.skip("needs a PID namespace")
    dead_job, next_job = (
        shlex.join(map(str, with_script(each, *program("world"))))
        for each in (dies_in_its_start(1), script)
    )
    both = f"{rewind}; ! {dead_job} 2>&1 && {rewind} && {next_job}"
    return succeeds(run(*private, "sh", "-c", both)).stderr


@mpich_only
@sanitizer_first
def test_a_dead_jobs_process_id_does_not_keep_a_rank_from_its_place():
    assert counts(after_a_dead_job_with_the_same_process_ids("true")) == WHOLE


@mpich_only
@sanitizer_first
def test_a_dead_jobs_process_id_does_not_stand_in_for_a_rank_that_lacks_the_drop_in():
    report = after_a_dead_job_with_the_same_process_ids(lacks_the_drop_in(0))
    assert falls_back(report, "some ranks lack the drop-in")


@sanitizer_first
def test_the_next_job_frees_the_memory_of_a_dead_one(tmp_path):
    notes_its_id = f"echo $$ >{tmp_path}/{RANK}; {dies_in_its_start(1)}"
    assert run(*with_script(notes_its_id, *program("world"))).returncode != 0
    succeeds(mpiexec(2, *program("world")))
    assert int((tmp_path / "0").read_text()) not in system_v_memory("cpid")


@pytest.mark.parametrize("size", [48, 2**20, 2**20 + 1])
def test_memory_that_another_program_has_left_for_later_is_kept(size):
    libc = ctypes.CDLL(None)
    libc.shmat.restype = ctypes.c_void_p
    create_anew, remove = 0o3000, 0
    memory = libc.shmget(os.getpid() << 1 | 1, size, create_anew | 0o600)
    try:
        assert libc.shmdt(ctypes.c_void_p(libc.shmat(memory, None, 0))) == 0
        assert counts(succeeds(mpiexec(2, *program("world"))).stderr) == WHOLE
        assert memory in system_v_memory("shmid")
    finally:
        libc.shmctl(memory, remove, None)


def test_two_jobs_at_once_do_not_count_each_others_ranks():
    jobs = [
        start(*with_script(f"[ {RANK} != {late} ] || sleep 2", *program("world")), env=INHERITED)
        for late in (0, 1)
    ]
    assert [counts(succeeds(finish(job)).stderr) for job in jobs] == [WHOLE] * 2


@mpich_only
def test_under_srun_a_rank_that_lacks_the_drop_in_is_still_found():
    script = AS_UNDER_SRUN + lacks_the_drop_in(1)
    done = succeeds(run(*with_script(script, *program("world")), env=INHERITED))
    assert falls_back(done.stderr, "some ranks lack the drop-in")


@mpich_only
def test_with_another_launchers_variables_it_does_without_a_roll_call():
    names = ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"]
    inherited = INHERITED | dict.fromkeys(names, "2") | {"OMPI_COMM_WORLD_RANK": "0"}
    assert counts(succeeds(mpiexec(2, *program("world"), env=inherited)).stderr) == WHOLE


@pytest.mark.skipif(not OPEN_MPI, reason="UCX needs the IPC namespace itself")
def test_ranks_with_their_own_ipc_namespaces_are_told_the_true_cause():
    if run("unshare", "-i", "true").returncode:
        pytest.skip("needs an IPC namespace")
    report = succeeds(mpiexec(2, "unshare", "-i", *program("world"))).stderr
    assert falls_back(report, "IPC or PID namespace") and "lack" not in report


@pytest.mark.skipif(not OPEN_MPI, reason="UCX needs System V memory itself")
def test_a_node_that_is_out_of_system_v_memory_is_told_the_true_cause():
    allows_none = 'echo 0 >/proc/sys/kernel/shmmni && exec "$@"'
    private = [*unshare("--ipc"), "sh", "-c", allows_none, "sh"]
    if run(*private, "true").returncode:
        pytest.skip("needs an IPC namespace")
    report = succeeds(run(*private, LAUNCHER, "-n", 2, *program("world"))).stderr
    assert falls_back(report, "no System V shared memory (No space left on device)")

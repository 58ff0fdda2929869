"""A job in which all ranks have the drop-in never hangs for it, whatever jobs came before or run
beside it."""

import os

import pytest
from conftest import LAUNCHER, OPEN_MPI, finish, mpich_only, mpiexec, run, start, succeeds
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


@sanitizer_first
@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("dead", [0, 1])
def test_a_job_that_died_in_its_start_leaves_nothing_that_misleads_the_next(launcher, dead):
    dies = f"{launcher}[ {RANK} != {dead} ] || {{ sleep 1; kill -KILL $$; }}"
    assert run(*with_script(dies, *program("world")), env=INHERITED).returncode != 0
    is_late = f"{launcher}[ {RANK} = {dead} ] || sleep 0.5"
    done = succeeds(run(*with_script(is_late, *program("world")), env=INHERITED))
    assert counts(done.stderr) == WHOLE


def test_two_jobs_at_once_do_not_count_each_others_ranks():
    jobs = [
        start(*with_script(f"[ {RANK} != {late} ] || sleep 2", *program("world")), env=INHERITED)
        for late in (0, 1)
    ]
    assert [counts(succeeds(finish(job)).stderr) for job in jobs] == [WHOLE] * 2


@mpich_only
def test_under_srun_a_rank_that_lacks_the_drop_in_is_still_found():
    script = f'{AS_UNDER_SRUN}[ {RANK} = 0 ] || exec "{SEMANTICS}" world'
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

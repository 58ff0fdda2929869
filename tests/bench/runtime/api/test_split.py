"""Split barriers through the C API, and so through the C++ API under it."""

import pytest
from conftest import BUILD, mpich_only, mpiexec, succeeds

CALLS = BUILD / "tests/split_calls"
REFUSALS = [
    "wait was called without arrive",
    "test was called without arrive",
    "arrive was called twice: first call wait, or test until it is true",
    "test needs a place for its answer, not null",
    "wait was called without arrive",
]
TWO_NODES = pytest.param({"MPIR_CVAR_NUM_CLIQUES": "2"}, marks=mpich_only, id="two nodes")


@pytest.mark.parametrize("env", [pytest.param({}, id="one node"), TWO_NODES])
def test_calls_in_order_pass_and_those_out_of_order_are_errors(env):
    names = ["", "tree", "grouped-counter:size=2", "tree/mpi", "tree/rma", "mpi-ibarrier"]
    done = succeeds(mpiexec(3, CALLS, *names, env=env))
    assert done.stdout.splitlines() == REFUSALS * len(names)


def test_with_tuned_a_rank_may_block_between_the_phases():
    succeeds(mpiexec(6, CALLS, "tuned", env={"BLOCKS_BETWEEN_THE_PHASES": "1"}))


def test_a_barrier_without_a_split_form_is_refused():
    lines = succeeds(mpiexec(2, CALLS, "mpi-barrier")).stdout.splitlines()
    assert "mpi-barrier has no split form" in lines[0] and "not null" in lines[1]

"""Legal programs that a seed makes up end the same with the drop-in as without.

BARRIER_BENCH_SEEDS=FIRST:END tries others than the usual ones."""

import os
import random

import pytest
from conftest import BUILD, MPICH_4_0, OPEN_MPI, RUN, mpiexec, succeeds
from served import TWO_NODES

PROGRAM = BUILD / "tests/random_program"
SEEDS = range(*map(int, os.environ.get("BARRIER_BENCH_SEEDS", "0:18").split(":")))
OPTIONS = ["", "", "", "-a tree/shm", "-a dissemination/mpi", "--wait nap", "--profile p.json"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_gives_the_librarys_result(seed, tmp_path):
    draw = random.Random(seed)
    early = {
        "BARRIER_BENCH_TAKE_OVER": str(draw.randint(1, 4)),
        "BARRIER_BENCH_TUNE_AFTER": str(draw.randint(8, 40)),
    }
    options = draw.choice(OPTIONS).split()
    # Few have more ranks than two, since MPICH is very slow on a crowded node.
    ranks = {0: 4, 1: 3}.get(seed % 18, 2)
    # On simulated nodes, MPICH 5 hangs in these programs all by itself.
    setting = TWO_NODES if seed % 18 == 1 and MPICH_4_0 else {}
    alone = succeeds(mpiexec(ranks, PROGRAM, seed, env=setting))
    command = [RUN, "--verbose", *options, PROGRAM, seed]
    served = succeeds(mpiexec(ranks, *command, env=early | setting, cwd=tmp_path))
    assert sorted(served.stdout.splitlines()) == sorted(alone.stdout.splitlines())
    assert "preload: the library ran" in served.stderr
    # The library's own barrier may overtake a message above two ranks, and MPICH 5's even at two.
    if ranks == 2 and (MPICH_4_0 or OPEN_MPI):
        assert "found nothing" not in served.stderr

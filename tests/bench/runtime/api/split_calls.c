/* Uses each split barrier that is named, rightly and wrongly. Rank 0 prints what came of it. */
#include <barrier_bench/barrier.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int rank;
static int size;

static void require(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d failed on rank %d: %s\n", line, rank, barrier_bench_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}
#define REQUIRE(holds) require(holds, __LINE__)

static void refused(int status) {
  REQUIRE(status != 0);
  if (rank == 0) puts(barrier_bench_error());
}

static void await(MPI_Request* request) {
  for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) sched_yield();
}

/* Rank 0 arrives only after the others have, have found the barrier closed, and have let MPI take
 * in its message, which they do only in test. */
static void hold_back_rank_0(barrier_bench_split* barrier) {
  int passed = 0;
  MPI_Request request;
  MPI_Request incoming = MPI_REQUEST_NULL;
  if (rank != 0) {
    REQUIRE(barrier_bench_split_arrive(barrier) == 0);
    REQUIRE(barrier_bench_split_test(barrier, &passed) == 0 && !passed);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, &incoming);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  } else {
    for (int other = 1; other < size; ++other) {
      MPI_Irecv(NULL, 0, MPI_BYTE, other, 0, MPI_COMM_WORLD, &request);
      await(&request);
      MPI_Issend(NULL, 0, MPI_BYTE, other, 1, MPI_COMM_WORLD, &request);
      await(&request);
    }
    REQUIRE(barrier_bench_split_arrive(barrier) == 0);
  }
  while (!passed) {
    REQUIRE(barrier_bench_split_test(barrier, &passed) == 0);
    sched_yield();
  }
  await(&incoming);
}

/* No rank goes on to wait before the one before it has passed, as MPI_Ibarrier allows. */
static void block_between_the_phases(barrier_bench_split* barrier) {
  MPI_Request request;
  REQUIRE(barrier_bench_split_arrive(barrier) == 0);
  MPI_Irecv(NULL, 0, MPI_BYTE, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 2, MPI_COMM_WORLD,
            &request);
  await(&request);
  REQUIRE(barrier_bench_split_wait(barrier) == 0);
  MPI_Send(NULL, 0, MPI_BYTE, rank > 0 ? rank - 1 : MPI_PROC_NULL, 2, MPI_COMM_WORLD);
}

static void use(barrier_bench_split* barrier) {
  int passed = 0;
  refused(barrier_bench_split_wait(barrier));
  refused(barrier_bench_split_test(barrier, &passed));
  REQUIRE(barrier_bench_split_arrive(barrier) == 0);
  refused(barrier_bench_split_arrive(barrier));
  refused(barrier_bench_split_test(barrier, NULL));
  REQUIRE(barrier_bench_split_wait(barrier) == 0);
  refused(barrier_bench_split_wait(barrier));

  /* After a test that is true, wait may follow or not. */
  hold_back_rank_0(barrier);
  hold_back_rank_0(barrier);
  REQUIRE(barrier_bench_split_test(barrier, &passed) == 0 && passed);
  REQUIRE(barrier_bench_split_wait(barrier) == 0);

  /* Rank 0 leaves it to free, and the others may need its help. */
  REQUIRE(barrier_bench_split_arrive(barrier) == 0);
  if (rank != 0) REQUIRE(barrier_bench_split_wait(barrier) == 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int index = 1; index < argc; ++index) {
    barrier_bench_split* barrier = barrier_bench_split_create(MPI_COMM_WORLD, argv[index]);
    if (barrier == NULL) {
      refused(1);
      refused(barrier_bench_split_arrive(barrier));
    } else if (getenv("BLOCKS_BETWEEN_THE_PHASES") != NULL) {
      for (int left = 3; left > 0; --left) block_between_the_phases(barrier);
    } else {
      use(barrier);
    }
    barrier_bench_split_free(barrier);
  }
  MPI_Finalize();
  return 0;
}

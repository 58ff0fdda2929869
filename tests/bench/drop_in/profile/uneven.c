/* MPI programs whose imbalance is known. The first argument names one. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank;
static volatile int after_barrier;

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Rank 0 prints how long the ranks waited for the last one, as a mean, and how often `late_rank`
 * was far behind. Both are by the program's own clocks, so they hold however slow the machine is.
 */
static void late(MPI_Comm communicator, int late_rank) {
  enum { turns = 20 };
  long long entries[turns];
  long long latest[turns];
  for (int turn = 0; turn < turns; ++turn) {
    if (rank == late_rank) usleep(30000);
    entries[turn] = now_ns();
    MPI_Barrier(communicator); /* The line of `late`. */
  }
  MPI_Allreduce(entries, latest, turns, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
  long long waited = 0;
  int times_late = 0;
  for (int turn = 0; turn < turns; ++turn) {
    waited += latest[turn] - entries[turn];
    if (rank != late_rank && latest[turn] - entries[turn] > 15000000) ++times_late;
  }
  MPI_Allreduce(MPI_IN_PLACE, &times_late, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &waited, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank == 0) printf("%lld %d\n", waited / ranks, times_late);
}

__attribute__((noinline)) static void writer(void) {
  usleep(30000);
  MPI_Barrier(MPI_COMM_WORLD);
  after_barrier = 1;
}

__attribute__((noinline)) static void reader(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  after_barrier = 2;
}

/* Prints by how many bytes the heap grew after the first tenth. */
static void many(int communicators, int barriers) {
  long long before = 0;
  for (int made = 0; made < communicators; ++made) {
    if (made == communicators / 10) before = (long long)mallinfo2().uordblks;
    MPI_Comm copy = MPI_COMM_WORLD;
    if (barriers < 100) MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int left = barriers; left > 0; --left) MPI_Barrier(copy);
    if (barriers < 100) MPI_Comm_free(&copy);
  }
  if (rank == 0) printf("%lld\n", (long long)mallinfo2().uordblks - before);
}

/* MPI lets this pass, and a free that waited for the other ranks would hang. */
static void freed_in_either_order(void) {
  MPI_Comm copies[2];
  for (int index = 0; index < 2; ++index) {
    MPI_Comm_dup(MPI_COMM_WORLD, &copies[index]);
    MPI_Barrier(copies[index]);
  }
  for (int index = 0; index < 2; ++index) MPI_Comm_free(&copies[(rank + index) % 2]);
}

static void pass(MPI_Comm communicator, int barriers) {
  for (; barriers > 0; --barriers) MPI_Barrier(communicator);
}

/* The calls of each phase tell it from the others. Rank 0 prints a bound on the time recorded. */
static void controlled(void) {
  pass(MPI_COMM_WORLD, 1000);
  usleep(100000);
  const long long start = now_ns();
  MPI_Pcontrol(2);
  pass(MPI_COMM_WORLD, 3);
  MPI_Pcontrol(0);
  pass(MPI_COMM_WORLD, 200);
  usleep(200000);
  MPI_Pcontrol(1);
  pass(MPI_COMM_WORLD, 40);
  MPI_Pcontrol(0);
  long long bound = now_ns() - start - 200000000;
  MPI_Allreduce(MPI_IN_PLACE, &bound, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("%lld\n", bound);
}

/* A burst, and then slow steps for a minute. */
static void endless(void) {
  pass(MPI_COMM_WORLD, 1000);
  for (int turn = 0; turn < 3000; ++turn) {
    usleep(20000);
    reader();
  }
}

int main(int argc, char** argv) {
  if (chdir("/") != 0) return 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* const name = argv[1];
  if (strcmp(name, "late") == 0) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    late(reversed, 1);
    MPI_Comm_free(&reversed);
  }
  for (int turn = 0; strcmp(name, "two-places") == 0 && turn < 10; ++turn)
    (turn % 2 == rank ? writer : reader)();
  if (strcmp(name, "many") == 0) many(atoi(argv[2]), atoi(argv[3]));
  if (strcmp(name, "either-order") == 0) freed_in_either_order();
  if (strcmp(name, "controlled") == 0) controlled();
  if (strcmp(name, "endless") == 0) endless();
  if (strcmp(name, "mostly-alone") == 0) {
    pass(MPI_COMM_SELF, 5000);
    pass(MPI_COMM_WORLD, 20);
  }
  if (strcmp(name, "abort") == 0) {
    reader();
    MPI_Abort(MPI_COMM_WORLD, 5);
    return 5;  // MPICH's may return before the launcher has ended the ranks.
  }
  MPI_Finalize();
}

/* The barriers for C, and for Fortran through ISO_C_BINDING. See barrier.hpp for what they do. */
#ifndef BARRIER_BENCH_BARRIER_H
#define BARRIER_BENCH_BARRIER_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef MPI_ABI_VERSION
typedef int barrier_bench_fint;
#else
typedef MPI_Fint barrier_bench_fint;
#endif

typedef struct BarrierBenchBarrier barrier_bench_barrier;

/* Collective. A null or empty name is "tuned". Returns null on all ranks if it fails. */
barrier_bench_barrier* barrier_bench_create(MPI_Comm communicator, const char* name);
/* The same, for a Fortran handle. */
barrier_bench_barrier* barrier_bench_create_fortran(barrier_bench_fint communicator,
                                                    const char* name);

/* Returns zero, or else it has failed. */
int barrier_bench_wait(barrier_bench_barrier* barrier);

/* Collective, and before MPI_Finalize. Does nothing with null. */
void barrier_bench_free(barrier_bench_barrier* barrier);

/* The same for a split-phase barrier. Those that give an int give zero, or else have failed. */
typedef struct BarrierBenchSplit barrier_bench_split;
barrier_bench_split* barrier_bench_split_create(MPI_Comm communicator, const char* name);
barrier_bench_split* barrier_bench_split_create_fortran(barrier_bench_fint communicator,
                                                        const char* name);
int barrier_bench_split_arrive(barrier_bench_split* barrier);
/* Sets `passed` to one if every rank has arrived, and to zero if not. */
int barrier_bench_split_test(barrier_bench_split* barrier, int* passed);
int barrier_bench_split_wait(barrier_bench_split* barrier);
void barrier_bench_split_free(barrier_bench_split* barrier);

/* Why this thread's latest failure happened. The text lasts until its next. */
const char* barrier_bench_error(void);

#ifdef __cplusplus
}
#endif

#endif

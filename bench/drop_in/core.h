/* Between the shim and the libraries that it loads. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A communicator travels as a whole register, which holds that of any MPI library. */
typedef int (*LibraryBarrier)(uintptr_t communicator);
/* `caller` is the address that the program's call returns to. */
typedef int (*BarrierFunction)(uintptr_t communicator, const void* caller);

struct DropInCore {
  BarrierFunction barrier;
  uintptr_t (*from_fortran)(int communicator);
};

/* `library` is the MPI_Barrier that the program would have called. */
const struct DropInCore* barrier_bench_drop_in_start(LibraryBarrier library);

enum MpiEvent { world_started, session_started, session_ended };

/* The profile's library hears of each after it has happened. */
void barrier_bench_profile_hears(enum MpiEvent event);

#ifdef __cplusplus
}
#endif

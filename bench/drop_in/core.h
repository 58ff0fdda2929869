/* Between the shim and the libraries that it loads. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A communicator travels as a whole register, which holds that of any MPI library. */
typedef int (*LibraryBarrier)(uintptr_t communicator);

/* The calls that the core hears of. It changes none of them. */
enum MpiCall {
  starts_world,
  starts_session,
  ends_session,
  frees,
  starts_duplicating,
  controls_profile
};

struct DropInCore {
  /* `caller` is the address that the program's call returns to. */
  int (*barrier)(uintptr_t communicator, const void* caller);
  /* Returns zero, and does nothing, unless MPI runs and the drop-in with it. */
  int (*fortran_barrier)(const void* communicator, void* error, const void* caller);
  /* `argument` is the call's first. What before() returns is given to after(). */
  uintptr_t (*before)(enum MpiCall call, uintptr_t argument);
  void (*after)(enum MpiCall call, uintptr_t argument, uintptr_t note, int result);
  /* Lets MPI receive what has arrived, for a probe after a barrier. */
  void (*take_in_messages)(void);
};

/* `library` is the MPI_Barrier that the program would have called. */
const struct DropInCore* barrier_bench_drop_in_start(LibraryBarrier library);

#ifdef __cplusplus
}
#endif

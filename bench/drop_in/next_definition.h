/* What a call would have reached without the shim. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct Definition {
  void* function;
  /* Whether the function is an MPI library's or a profiler's, and not a sequential solver's stub.
   */
  int is_mpi;
  /* The page of the callers that it is for, or zero for all. */
  uintptr_t page;
  const struct Definition* earlier;
};

struct Symbol {
  const char* name;
  const struct Definition* _Atomic latest;
};

/* The function that `caller` would have reached under `name`, or null if there is none. */
void* find_next(const char* name, const void* caller);

/* The same, and remembers it. Ends the process if there is none, as the loader would have. */
const struct Definition* resolve(struct Symbol* symbol, const void* caller);

static inline const struct Definition* next_definition(struct Symbol* symbol, const void* caller) {
  const struct Definition* const latest = symbol->latest;
  return latest != NULL && latest->page == 0 ? latest : resolve(symbol, caller);
}

#pragma GCC visibility pop

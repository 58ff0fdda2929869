/* The file that is preloaded. It links neither MPI nor C++, and loads the rest when MPI starts. So
 * a child process pays nothing, and a program that loads MPI late keeps its own library. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drop_in/core.h"
#include "drop_in/next_definition.h"

#define CALLER __builtin_return_address(0)

static pthread_once_t loaded = PTHREAD_ONCE_INIT;
static char our_folder[PATH_MAX];
static const struct DropInCore* _Atomic core;
/* Any place from which the program has called its MPI library. */
static const void* _Atomic first_caller;

/* The program or library that holds this address. */
static const char* path_of(const void* address) {
  Dl_info info = {0};
  dladdr(address, &info);
  return info.dli_fname;
}

/* Runs at load time, since we may have been named from a folder that the program then leaves. */
__attribute__((constructor)) static void note_our_folder(void) {
  if (realpath(path_of(&loaded), our_folder) != NULL) *strrchr(our_folder, '/') = '\0';
}

/* Warns on rank 0. The launcher must tell the rank, since MPI's handles are not understood. */
static void warn(const char* reason) {
  const char* const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"};
  const char* rank = NULL;
  for (size_t index = 0; rank == NULL && index < sizeof names / sizeof *names; ++index)
    rank = getenv(names[index]);
  if (rank != NULL && atoi(rank) != 0) return;
  fprintf(stderr, "barrier-bench preload: warning: %s. Using the library's barrier\n", reason);
}

/* The library's ABI, as meson.build names it. A vendor's library may have either of two. */
static const char* abi_of(void* library) {
  int (*const get_version)(int*, int*) = dlsym(library, "PMPI_Abi_get_version");
  int major = -1;
  int minor = -1;
  if (get_version != NULL) get_version(&major, &minor);
  if (major > 0) return "standard";
  if (dlsym(library, "MPIR_Dup_fn") != NULL) return "MPICH";
  return dlsym(library, "ompi_mpi_comm_world") != NULL ? "Open MPI" : "unknown";
}

/* Returns whether the program's MPI library has our ABI. If so, the core's calls go to it. */
static int adopt_programs_mpi(void) {
  const void* const function = find_next("PMPI_Barrier", first_caller);
  if (function == NULL) return 0;
  const char* const abi = abi_of(dlopen(path_of(function), RTLD_LAZY | RTLD_NOLOAD));
  if (strcmp(abi, BUILT_FOR_ABI) == 0)
    return dlopen(path_of(function), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) != NULL;
  char reason[200];
  snprintf(reason, sizeof reason,
           "the drop-in was built for another MPI library: for the " BUILT_FOR_ABI
           " ABI, not the %s one. Build barrier-bench with this program's",
           abi);
  warn(reason);
  return 0;
}

/* Loads one of our libraries from the shim's own folder. */
static void* load(const char* name) {
  static char path[PATH_MAX + 64];
  snprintf(path, sizeof path, "%s/libbarrier_bench_%s.so", our_folder, name);
  return dlopen(path, RTLD_NOW);
}

static int is_set(const char* variable) {
  const char* const value = getenv(variable);
  return value != NULL && *value != '\0';
}

/* A self-contained file loads in an eighth of the time, and serves a program that brings an older
 * C++ library than ours. But plug-ins can only register with the shared one. */
static void load_core(void) {
  if (!adopt_programs_mpi()) return;
  const int profiles = is_set("BARRIER_BENCH_PROFILE");
  const int shares =
      is_set("BARRIER_BENCH_PLUGINS") || find_next("barrier_bench_create", first_caller) != NULL;
  const char* const files[] = {profiles ? "profile" : "drop_in",
                               profiles ? "self_contained_profile" : "self_contained"};
  void* library = load(files[!shares]);
  char* const failure = library == NULL ? strdup(dlerror()) : NULL;
  if (library == NULL) library = load(files[shares]);
  if (library == NULL) warn(failure);
  free(failure);
  if (library == NULL) return;
  __typeof__(&barrier_bench_drop_in_start) start = dlsym(library, "barrier_bench_drop_in_start");
  core = start(find_next("MPI_Barrier", first_caller));
}

/* The core, which is loaded at the first call. Null if this call is not for the drop-in. */
static const struct DropInCore* core_for(const struct Definition* next, const void* caller) {
  if (!next->is_mpi) return NULL;
  if (core != NULL) return core;
  first_caller = caller;
  pthread_once(&loaded, load_core);
  return core;
}

__attribute__((noinline)) static int find_barrier(uintptr_t communicator, const void* caller);
/* Where MPI_Barrier goes: to the core, once that is known to serve all callers. Between two ranks
 * each store before a barrier counts, so the way there must need no stack. */
static int (*_Atomic barrier)(uintptr_t, const void*) = find_barrier;

/* Barriers are counted only once the program has probed, so that other programs pay nothing. */
static _Atomic int has_probed;
static _Atomic unsigned long barrier_count = 1;

/* Threads may lose each other's counts, since all that matters is that the number changes. */
static void count_barrier(void) {
  atomic_store_explicit(&barrier_count, barrier_count + 1, memory_order_relaxed);
}

/* The core's barrier for a program that has probed. */
static int counted_barrier(uintptr_t communicator, const void* caller) {
  const int result = core->barrier(communicator, caller);
  count_barrier();
  return result;
}

/* What MPI_Barrier runs until it is known where calls are to go. It makes this call, and points
 * `barrier` at the right function if that is the same for every caller. */
static int find_barrier(uintptr_t communicator, const void* caller) {
  static struct Symbol symbol = {.name = "MPI_Barrier"};
  const struct Definition* const next = next_definition(&symbol, caller);
  const struct DropInCore* const ours = core_for(next, caller);
  if (ours == NULL) return ((LibraryBarrier)next->function)(communicator);
  if (next->page == 0) barrier = ours->barrier;
  /* In this order, since another thread may be in its first probe. */
  if (next->page == 0 && has_probed) barrier = counted_barrier;
  return counted_barrier(communicator, caller);
}

int MPI_Barrier(uintptr_t communicator) { return barrier(communicator, CALLER); }

/* Most Fortran bindings bypass MPI_Barrier, so their own names are defined too. */
static void fortran_barrier(struct Symbol* symbol, const void* communicator, void* error,
                            const void* caller) {
  const struct Definition* const next = next_definition(symbol, caller);
  const struct DropInCore* const ours = core_for(next, caller);
  if (ours == NULL || !ours->fortran_barrier(communicator, error, caller))
    ((void (*)(const void*, void*))next->function)(communicator, error);
  count_barrier();
}

#define FORTRAN_BARRIER(function)                          \
  void function(const void* communicator, void* error) {   \
    static struct Symbol symbol = {.name = #function};     \
    fortran_barrier(&symbol, communicator, error, CALLER); \
  }

FORTRAN_BARRIER(mpi_barrier)
FORTRAN_BARRIER(mpi_barrier_)
FORTRAN_BARRIER(mpi_barrier__)
FORTRAN_BARRIER(MPI_BARRIER)
FORTRAN_BARRIER(mpi_barrier_f08_)

/* None of these takes more than four registers. */
typedef int Call(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Makes a call to the library, and tells the core before and after it. */
static int tell_core(struct Symbol* symbol, enum MpiCall call, const uintptr_t* words,
                     const void* caller) {
  const struct Definition* const next = next_definition(symbol, caller);
  const struct DropInCore* const ours = core_for(next, caller);
  const uintptr_t note = ours != NULL ? ours->before(call, words[0]) : 0;
  const int result = ((Call*)next->function)(words[0], words[1], words[2], words[3]);
  if (ours != NULL) ours->after(call, words[0], note, result);
  return result;
}

#define TELLS_CORE(function, call)                                                 \
  int function(uintptr_t one, uintptr_t two, uintptr_t three, uintptr_t four) {    \
    static struct Symbol symbol = {.name = #function};                             \
    return tell_core(&symbol, call, (uintptr_t[]){one, two, three, four}, CALLER); \
  }
/* Fortran bindings, and tools that are loaded before us, come by the second name. */
#define BY_BOTH_NAMES(function, call) TELLS_CORE(function, call) TELLS_CORE(P##function, call)

BY_BOTH_NAMES(MPI_Init, starts_world)
BY_BOTH_NAMES(MPI_Init_thread, starts_world)
BY_BOTH_NAMES(MPI_Session_init, starts_session)
BY_BOTH_NAMES(MPI_Session_finalize, ends_session)
BY_BOTH_NAMES(MPI_Comm_free, frees)
BY_BOTH_NAMES(MPI_Comm_disconnect, frees)
BY_BOTH_NAMES(MPI_Comm_idup, starts_duplicating)
BY_BOTH_NAMES(MPI_Comm_idup_with_info, starts_duplicating)
BY_BOTH_NAMES(MPI_Pcontrol, controls_profile)

typedef int Probe(uintptr_t, uintptr_t, uintptr_t, int* found, uintptr_t, uintptr_t);

/* Makes the program's MPI_Iprobe or MPI_Improbe.
 *
 * The library's barrier takes in what was sent before it, so a probe after it finds that. Ours need
 * not, and a probe looks for new messages only once it has failed. So the first probe after a
 * barrier has them taken in, and so has one that fails after a row of finds, since more may be
 * queued. */
static int probe(struct Symbol* symbol, const uintptr_t* words, int* found, const void* caller) {
  static _Thread_local struct {
    unsigned long barriers;
    int has_always_found;
  } since_barrier __attribute__((tls_model("initial-exec")));
  const struct Definition* const next = next_definition(symbol, caller);
  Probe* const function = next->function;
  const struct DropInCore* const ours = next->is_mpi ? core : NULL;
  if (ours == NULL) return function(words[0], words[1], words[2], found, words[3], words[4]);

  if (!has_probed && !atomic_exchange(&has_probed, 1)) barrier = find_barrier;
  const unsigned long barriers = barrier_count;
  const int is_first = since_barrier.barriers != barriers;
  since_barrier.barriers = barriers;
  if (is_first) ours->take_in_messages();
  int result = function(words[0], words[1], words[2], found, words[3], words[4]);
  if (result == 0 && !*found && !is_first && since_barrier.has_always_found) {
    ours->take_in_messages();
    result = function(words[0], words[1], words[2], found, words[3], words[4]);
  }
  since_barrier.has_always_found =
      result == 0 && *found && (is_first || since_barrier.has_always_found);
  return result;
}

#define PROBE(function)                                                                   \
  int function(uintptr_t one, uintptr_t two, uintptr_t three, int* found, uintptr_t five, \
               uintptr_t six) {                                                           \
    static struct Symbol symbol = {.name = #function};                                    \
    return probe(&symbol, (uintptr_t[]){one, two, three, five, six}, found, CALLER);      \
  }

PROBE(MPI_Iprobe)
PROBE(PMPI_Iprobe)
PROBE(MPI_Improbe)
PROBE(PMPI_Improbe)

/* The benchmark looks for this, and refuses to run. */
void barrier_bench_preload_loaded(void) {}

/* AddressSanitizer would end a program in which it is not the first library. The shim replaces none
 * of its functions. */
const char* __asan_default_options(void) { return "verify_asan_link_order=0"; }

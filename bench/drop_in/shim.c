/* The file that is preloaded. It links neither MPI nor C++, and loads the rest at the first
 * barrier. So a child process pays nothing, and a program that loads MPI late keeps its own
 * library. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drop_in/core.h"

#if HANDLE_BYTES == 4
typedef uint32_t Handle;
#else
typedef uintptr_t Handle;
#endif

static int first_barrier(uintptr_t communicator, const void* caller);

static pthread_once_t started = PTHREAD_ONCE_INIT;
static char our_folder[PATH_MAX];
static const struct DropInCore* core;
static __typeof__(&barrier_bench_profile_hears) profile_hears;
static LibraryBarrier library_barrier;
static _Atomic BarrierFunction barrier = first_barrier;
/* The communicator whose attribute callbacks this thread is running, or zero. */
static __thread __attribute__((tls_model("initial-exec"))) Handle being_freed;

static Dl_info file_of(const void* address) {
  Dl_info info = {0};
  dladdr(address, &info);
  return info;
}

/* At once, since we may have been named from a folder that the program then leaves. */
__attribute__((constructor)) static void note_our_folder(void) {
  if (realpath(file_of(&started).dli_fname, our_folder) != NULL) *strrchr(our_folder, '/') = '\0';
}

/* What the program would have called without us, also in a library that it opened for itself. */
static void* next(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  for (struct link_map* each = _r_debug.r_map; found == NULL && each != NULL; each = each->l_next) {
    void* const handle = dlopen(each->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL) continue;
    found = dlsym(handle, name);
    if (found != NULL && file_of(found).dli_fbase == file_of(&started).dli_fbase) found = NULL;
    dlclose(handle);
  }
  return found;
}

static void* cached_next(void* _Atomic* cache, const char* name) {
  if (*cache == NULL) *cache = next(name);
  if (*cache != NULL) return *cache;
  fprintf(stderr, "barrier-bench preload: error: no MPI library with %s is loaded\n", name);
  abort();
}

/* MPI cannot be asked for the rank, since its handles are what is not understood. */
static void warn(const char* reason) {
  const char* const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"};
  const char* rank = NULL;
  for (size_t index = 0; rank == NULL && index < sizeof names / sizeof *names; ++index)
    rank = getenv(names[index]);
  if (rank != NULL && atoi(rank) != 0) return;
  fprintf(stderr, "barrier-bench preload: warning: %s. Using the library's barrier\n", reason);
}

/* Also makes the program's library the one that the core's calls go to, whatever its file's name.
 */
static int adopt_programs_mpi(void) {
  const void* const function = next("PMPI_Barrier");
  void* const library =
      function == NULL ? NULL
                       : dlopen(file_of(function).dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  return library != NULL && dlsym(library, FAMILY_SYMBOL) != NULL;
}

static void* load(const char* library, const char* function) {
  char path[PATH_MAX + 64];
  snprintf(path, sizeof path, "%s/libbarrier_bench_%s.so", our_folder, library);
  void* const loaded = dlopen(path, RTLD_NOW);
  void* const found = loaded == NULL ? NULL : dlsym(loaded, function);
  if (found == NULL) warn(dlerror());
  return found;
}

static int wants_profile(void) {
  const char* const file = getenv("BARRIER_BENCH_PROFILE");
  return file != NULL && *file != '\0';
}

static void load_core(void) {
  if (!adopt_programs_mpi()) {
    warn("the drop-in was built for another MPI library; build barrier-bench with this program's");
    return;
  }
  __typeof__(&barrier_bench_drop_in_start) start = load("drop_in", "barrier_bench_drop_in_start");
  if (start == NULL) return;
  if (wants_profile()) {
    profile_hears = load("profile", "barrier_bench_profile_hears");
    if (profile_hears == NULL) return;
  }
  core = start(library_barrier);
}

static int without_core(uintptr_t communicator, __attribute__((unused)) const void* caller) {
  return library_barrier(communicator);
}

static void start(void) {
  static void* _Atomic found;
  library_barrier = cached_next(&found, "MPI_Barrier");
  load_core();
  barrier = core != NULL ? core->barrier : without_core;
}

static int barrier_for(uintptr_t communicator, const void* caller) {
  const BarrierFunction function = barrier;
  const int leaving = being_freed == (Handle)communicator && function != first_barrier;
  return (leaving ? without_core : function)(communicator, caller);
}

static int first_barrier(uintptr_t communicator, const void* caller) {
  pthread_once(&started, start);
  return barrier_for(communicator, caller);
}

int MPI_Barrier(uintptr_t communicator) {
  return barrier_for(communicator, __builtin_return_address(0));
}

/* A callback may call MPI_Barrier on a communicator that is being freed. The core's own attribute
 * may be gone by then on some ranks and not on others, and no new one may be set. */
#define FREES_A_COMMUNICATOR(name)                               \
  int name(Handle* communicator) {                               \
    static void* _Atomic found;                                  \
    int (*const function)(Handle*) = cached_next(&found, #name); \
    const Handle outer = being_freed;                            \
    if (communicator != NULL) being_freed = *communicator;       \
    const int result = function(communicator);                   \
    being_freed = outer;                                         \
    return result;                                               \
  }

FREES_A_COMMUNICATOR(MPI_Comm_free)
FREES_A_COMMUNICATOR(MPI_Comm_disconnect)

/* Most Fortran bindings pass MPI_Barrier by. In mpi_f08, `error` is optional. */
#define FORTRAN_BARRIER(name)                                                        \
  void name(const int* communicator, int* error) {                                   \
    static void* _Atomic found;                                                      \
    if (barrier == first_barrier) pthread_once(&started, start);                     \
    if (core == NULL) {                                                              \
      ((void (*)(const int*, int*))cached_next(&found, #name))(communicator, error); \
      return;                                                                        \
    }                                                                                \
    const int result =                                                               \
        barrier_for(core->from_fortran(*communicator), __builtin_return_address(0)); \
    if (error != NULL) *error = result;                                              \
  }

FORTRAN_BARRIER(mpi_barrier)
FORTRAN_BARRIER(mpi_barrier_)
FORTRAN_BARRIER(mpi_barrier__)
FORTRAN_BARRIER(MPI_BARRIER)
FORTRAN_BARRIER(mpi_barrier_f08_)

static void tell_profile(enum MpiEvent event) {
  if (!wants_profile()) return;
  pthread_once(&started, start);
  if (profile_hears != NULL) profile_hears(event);
}

/* The ways to start MPI. In either language, none takes more than four registers. */
typedef int Starter(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
#define TELLS_THE_PROFILE(name, event)                                                \
  int name(uintptr_t one, uintptr_t two, uintptr_t three, uintptr_t four) {           \
    static void* _Atomic found;                                                       \
    const int result = ((Starter*)cached_next(&found, #name))(one, two, three, four); \
    tell_profile(event);                                                              \
    return result;                                                                    \
  }
#define IN_EVERY_BINDING(c, lower, upper, event) \
  TELLS_THE_PROFILE(c, event)                    \
  TELLS_THE_PROFILE(upper, event)                \
  TELLS_THE_PROFILE(lower, event)                \
  TELLS_THE_PROFILE(lower##_, event)             \
  TELLS_THE_PROFILE(lower##__, event)            \
  TELLS_THE_PROFILE(lower##_f08_, event)

IN_EVERY_BINDING(MPI_Init, mpi_init, MPI_INIT, world_started)
IN_EVERY_BINDING(MPI_Init_thread, mpi_init_thread, MPI_INIT_THREAD, world_started)
IN_EVERY_BINDING(MPI_Session_init, mpi_session_init, MPI_SESSION_INIT, session_started)
IN_EVERY_BINDING(MPI_Session_finalize, mpi_session_finalize, MPI_SESSION_FINALIZE, session_ended)

/* The benchmark looks for this, and refuses to run. */
void barrier_bench_preload_loaded(void) {}

/* AddressSanitizer would end a program in which it is not the first library. We replace nothing of
 * its. */
const char* __asan_default_options(void) { return "verify_asan_link_order=0"; }

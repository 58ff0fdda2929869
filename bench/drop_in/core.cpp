// Where the shim's calls arrive. docs/in-your-program.md has the rules that the drop-in keeps.
#include "drop_in/core.h"

#include "drop_in/process.hpp"
#include "drop_in/settings.hpp"
#include "support/deep_stack.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

Process* process = nullptr;
LibraryBarrier library_function = nullptr;
/// A copy of the setting, which is quicker to read.
bool may_nap = false;

/// The communicator that this thread is freeing. A callback may call MPI_Barrier on it. Our
/// attribute may be gone by then on some ranks only, and no new one may be set.
[[gnu::tls_model("initial-exec")]] thread_local MPI_Comm being_freed = MPI_COMM_NULL;
/// How deeply this thread is nested in calls that start or end MPI. An MPI_ call may lead to its
/// PMPI_ form.
thread_local int depth = 0;

/// Turns a register into a handle, which is an integer or a pointer, depending on the library.
MPI_Comm communicator_in(uintptr_t word) { return (MPI_Comm)word; }

/// The library's own barrier, as an MPI_Ibarrier with naps between the tests.
int napping_barrier(MPI_Comm communicator) {
  MPI_Request request = MPI_REQUEST_NULL;
  int result = PMPI_Ibarrier(communicator, &request);
  Waited waited;
  for (int done = 0; result == MPI_SUCCESS; give_way(Wait::nap, /*crowded=*/false, waited)) {
    result = PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) break;
  }
  return result;
}

/// Whether the library's barrier is to be passed with naps. All ranks must decide alike, since
/// MPI_Ibarrier matches no MPI_Barrier.
bool naps(MPI_Comm communicator, KnownCommunicator* known, Job& job) {
  if (!may_nap || communicator == MPI_COMM_NULL || !job.is_agreed()) return false;
  // A nonblocking collective could cross a pending MPI_Comm_idup: see run_collective().
  return known != nullptr ? !known->has_had_idup && known->take_over.is_local_to_job()
                          : within_this_job(communicator);
}

int library_barrier(MPI_Comm communicator, bool napping) {
  const int result =
      napping ? napping_barrier(communicator) : library_function((uintptr_t)communicator);
  if (result == MPI_SUCCESS) process->count_library_barrier();
  return result;
}

/// Handles a barrier on any communicator, in any state. The library sees a new handle first, and so
/// reports an invalid one in its own way.
int any_barrier(MPI_Comm communicator, const void* caller) {
  Job* const job = process->job();
  if (job == nullptr || being_freed == communicator) return library_barrier(communicator, false);
  KnownCommunicator* known = process->communicators.shortcut(communicator);
  if (known == nullptr) known = process->communicators.find(communicator);
  if (known != nullptr && known->is_freed) return library_barrier(communicator, false);

  const bool replaced = known != nullptr && known->take_over.replaced();
  const Profiler* const profiler = process->profiler();
  const std::int64_t entry = profiler != nullptr ? read(process->ticks()) : 0;
  if (replaced) {
    known->take_over.wait();
  } else if (const int result = library_barrier(communicator, naps(communicator, known, *job));
             result != MPI_SUCCESS) {
    return result;
  }
  const std::int64_t exit = profiler != nullptr ? read_after_loads(process->ticks()) : 0;

  if (known == nullptr) known = process->communicators.add(communicator, *job);
  if (known == nullptr) return MPI_SUCCESS;
  if (!std::exchange(known->has_had_barrier, true) && profiler != nullptr) {
    with_deep_stack([&] {
      known->take_over.find_obstacle();
      known->observer = profiler->observe(communicator);
    });
  }
  if (known->observer) known->observer->saw(entry, exit, caller, known->take_over.handling());
  replaced ? known->take_over.count_own_barrier() : known->take_over.count_library_barrier();
  return MPI_SUCCESS;
}

/// Reports an error of the drop-in's as MPI would, through the communicator's error handler.
[[gnu::cold]] int fail(MPI_Comm communicator, const std::exception& error) {
  say(error.what());
  MPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
  return MPI_ERR_OTHER;
}

/// Takes shortcuts for a barrier that stays the library's and for one that is profiled. All else
/// goes to any_barrier(). `known` may be null.
[[gnu::noinline]] int slow_path_barrier(MPI_Comm communicator, KnownCommunicator* known,
                                        const void* caller) {
  try {
    if (known != nullptr && !known->observer && !known->take_over.replaced() && !may_nap) {
      const int result = library_barrier(communicator, /*napping=*/false);
      if (result == MPI_SUCCESS) known->take_over.count_library_barrier();
      return result;
    }
    ProgramBarrier* const plain =
        known != nullptr && known->observer ? known->take_over.count_plain_barrier() : nullptr;
    if (plain == nullptr) return any_barrier(communicator, caller);
    const std::int64_t entry = read(process->ticks());
    plain->pass();
    known->observer->saw(entry, read_after_loads(process->ticks()), caller, Handling::replaced);
    return MPI_SUCCESS;
  } catch (const std::exception& error) {
    return fail(communicator, error);
  }
}

/// MPI_Barrier's fast path, for a replaced barrier that nobody observes. A rank that leaves last
/// can enter again before it loses the cache line, but only within some ten nanoseconds. So this
/// keeps nothing in registers, which it would have to save.
int barrier(uintptr_t handle, const void* caller) {
  KnownCommunicator* const known = process->communicators.shortcut(communicator_in(handle));
  ProgramBarrier* const plain =
      known != nullptr && !known->observer ? known->take_over.count_plain_barrier() : nullptr;
  if (plain == nullptr) return slow_path_barrier(communicator_in(handle), known, caller);
  try {
    plain->pass();
    return MPI_SUCCESS;
  } catch (const std::exception& error) {
    return fail(process->communicators.owner_of(plain), error);
  }
}

/// In mpi_f08, `error` is optional.
int fortran_barrier(const void* handle, void* error, const void* caller) {
  if (process->job() == nullptr) return 0;
  const int result =
      barrier((uintptr_t)from_fortran(*static_cast<const FortranHandle*>(handle)), caller);
  if (error != nullptr) *static_cast<FortranHandle*>(error) = result;
  return 1;
}

/// Runs before each MpiCall of the program's, and returns a note for after(). See DropInCore.
uintptr_t before(MpiCall call, uintptr_t argument) {
  if (call == frees) {
    const auto* const handle = reinterpret_cast<const MPI_Comm*>(argument);
    MPI_Comm outer = being_freed;
    if (handle != nullptr) process->communicators.note_freed(being_freed = *handle);
    return (uintptr_t)outer;
  }
  if (call == starts_duplicating || call == controls_profile || depth++ > 0) return 0;
  call == ends_session ? process->session_is_ending() : process->mpi_is_starting();
  return 0;
}

/// Runs after each MpiCall of the program's. `note` is what before() returned.
void after(MpiCall call, uintptr_t argument, uintptr_t note, int result) {
  if (call == frees) {
    being_freed = communicator_in(note);
  } else if (call == controls_profile) {
    if (const Profiler* const profiler = process->profiler())
      profiler->control(static_cast<int>(argument));
  } else if (call == starts_duplicating) {
    Job* const job = process->job();
    if (result != MPI_SUCCESS || job == nullptr || !may_nap) return;
    KnownCommunicator* known = process->communicators.find(communicator_in(argument));
    if (known == nullptr) known = process->communicators.add(communicator_in(argument), *job);
    if (known != nullptr) known->has_had_idup = true;
  } else if (--depth == 0 && result == MPI_SUCCESS) {
    if (call == starts_world) process->world_has_started();
    if (call == starts_session) process->session_has_started();
  }
}

/// Lets MPI receive what has arrived. In one turn Open MPI takes in dozens of messages, UCX a few,
/// and MPICH 5 only one. Between near cores, the turns outlast MPICH 5's own barrier. Fewer would
/// miss messages that it finds under MPI_THREAD_MULTIPLE.
void take_in_messages() {
#ifdef OPEN_MPI
  constexpr int turns = 2;
#else
  constexpr int turns = 12;
#endif
  const Job* const job = process->job();
  const ProgressEngine* const engine = job != nullptr ? job->engine_if_made() : nullptr;
  try {
    for (int turn = 0; turn < turns && engine != nullptr; ++turn) engine->advance();
  } catch (const Error& error) {
    say(error.what());
  }
}

}  // namespace

extern "C" const DropInCore* barrier_bench_drop_in_start(LibraryBarrier library) {
  static constexpr DropInCore core{barrier, fortran_barrier, before, after, take_in_messages};
  library_function = library;
  may_nap = settings().wait == Wait::nap;
  process = new Process;
  return &core;
}

}  // namespace barrier_bench::internal::drop_in

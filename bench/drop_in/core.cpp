// Finds each barrier's communicator. docs/drop-in.md lists what the drop-in promises.
#include "drop_in/core.h"

#include <mutex>
#include <unordered_map>

#include "drop_in/agreement.hpp"
#include "drop_in/observer.hpp"
#include "drop_in/settings.hpp"
#include "drop_in/take_over.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// A communicator that has had a barrier.
struct Known {
  explicit Known(MPI_Comm communicator) : take_over(communicator) {}

  TakeOver take_over;
  std::unique_ptr<Observer> observer;
};

struct Process {
  /// Never held during a call to MPI, which may wait for another thread.
  std::mutex mutex;
  std::unordered_map<MPI_Comm, Known> communicators;
  std::once_flag introduced;
  /// Only on the rank that reports.
  std::atomic<Service*> library_service = nullptr;
  std::atomic<MakeObserver> make_observer = nullptr;
  Ticks ticks = Ticks::nanoseconds;
  bool naps = settings().wait == Wait::nap;
};

/// Never destroyed: a program may call MPI from its own static destructors.
Process* process = nullptr;
LibraryBarrier librarys_own = nullptr;

/// MPI reuses the handles of freed communicators, so each free makes all shortcuts stale.
alignas(128) std::atomic<std::uint64_t> generation = 1;

struct Shortcut {
  MPI_Comm communicator;
  std::uint64_t generation;
  Known* known;
};
[[gnu::tls_model("initial-exec")]] thread_local Shortcut shortcut;

/// Our communicators go with the program's, or they would keep a spawned job connected.
int forget(MPI_Comm communicator, int /*keyval*/, void* /*value*/, void* /*state*/) {
  std::unique_lock lock(process->mutex);
  const auto freed_without_the_lock = process->communicators.extract(communicator);
  ++generation;
  lock.unlock();
  return MPI_SUCCESS;
}

/// Asks nothing of MPI, since the handle may be invalid.
Known* look_up(MPI_Comm communicator) {
  const std::lock_guard lock(process->mutex);
  const auto found = process->communicators.find(communicator);
  if (found == process->communicators.end()) return nullptr;
  shortcut = {communicator, generation, &found->second};
  return &found->second;
}

/// False for an invalid handle: after an error handler has returned, MPICH 5 reports success.
bool watch_for_its_end(MPI_Comm communicator) {
  // A key of its own, since one that was kept would not outlast a session.
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, nullptr);
  MPI_Comm_set_attr(communicator, key, nullptr);
  void* value = nullptr;
  int is_set = 0;
  MPI_Comm_get_attr(communicator, key, static_cast<void*>(&value), &is_set);
  MPI_Comm_free_keyval(&key);
  return is_set != 0;
}

void introduce(MPI_Comm first) {
  if (rank_in(has_world() ? MPI_COMM_WORLD : first) != 0) return;
  if (!settings().fault.empty()) warn(settings().fault);
  if (!settings().profile.empty() && process->make_observer == nullptr)
    say("warning: there will be no profile, since MPI was not seen to start");
  if (settings().verbose) process->library_service = &service_of_library();
}

Known* remember(MPI_Comm communicator) {
  if (communicator == MPI_COMM_NULL) return nullptr;
  // These two are never freed, and their callbacks may be running inside MPI_Finalize.
  const bool lasts = communicator == MPI_COMM_WORLD || communicator == MPI_COMM_SELF;
  if (!lasts && !watch_for_its_end(communicator)) return nullptr;
  std::call_once(process->introduced, introduce, communicator);
  std::unique_lock lock(process->mutex);
  Known& known = process->communicators.try_emplace(communicator, communicator).first->second;
  lock.unlock();
  if (const MakeObserver make = process->make_observer) known.observer = make(communicator);
  return &known;
}

bool naps(MPI_Comm communicator, Known* known) {
  if (!process->naps || communicator == MPI_COMM_NULL) return false;
  return known != nullptr ? known->take_over.is_local_to_job() : within_this_job(communicator);
}

/// The library sees a new handle first, and so reports an invalid one in its own way.
int librarys_barrier(MPI_Comm communicator, Known* known) {
  return naps(communicator, known) ? napping_barrier(communicator, known == nullptr)
                                   : librarys_own((uintptr_t)communicator);
}

[[gnu::noinline]] int any_barrier(MPI_Comm communicator, Known* known, const void* caller) {
  if (known == nullptr) known = look_up(communicator);
  const bool replaced = known != nullptr && known->take_over.replaced();
  const bool timed = process->make_observer != nullptr;
  const std::int64_t entry = timed ? read(process->ticks) : 0;
  if (replaced) {
    known->take_over.wait();
  } else if (const int result = librarys_barrier(communicator, known); result != MPI_SUCCESS) {
    return result;
  }
  const std::int64_t exit = timed ? read_after_loads(process->ticks) : 0;

  if (known == nullptr) known = remember(communicator);
  if (Service* const service = process->library_service; service && !replaced) ++service->barriers;
  if (known == nullptr) return MPI_SUCCESS;
  if (known->observer) known->observer->saw(entry, exit, caller, replaced);
  replaced ? known->take_over.count_own_barrier() : known->take_over.count_library_barrier();
  return MPI_SUCCESS;
}

int barrier(uintptr_t handle, const void* caller) {
  const auto communicator = (MPI_Comm)handle;  // An integer or a pointer, by library.
  const bool is_fresh = shortcut.communicator == communicator &&
                        shortcut.generation == generation.load(std::memory_order_acquire);
  Known* const known = is_fresh ? shortcut.known : nullptr;
  try {
    if (known == nullptr || !known->take_over.replaced() || known->observer)
      return any_barrier(communicator, known, caller);
    known->take_over.wait();
    known->take_over.count_own_barrier();
    return MPI_SUCCESS;
  } catch (const std::exception& error) {
    say(error.what());
    MPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
    return MPI_ERR_OTHER;
  }
}

}  // namespace

void observe_with(MakeObserver make, Ticks ticks) {
  process->ticks = ticks;
  process->make_observer = make;
}

extern "C" const DropInCore* barrier_bench_drop_in_start(LibraryBarrier library) {
  static constexpr DropInCore core{barrier,
                                   [](int handle) { return (uintptr_t)MPI_Comm_f2c(handle); }};
  librarys_own = library;
  process = new Process;
  return &core;
}

}  // namespace barrier_bench::internal::drop_in

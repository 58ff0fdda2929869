// How the profile sees a program's barriers.
#pragma once

#include <memory>

#include "drop_in/handling.hpp"
#include "drop_in/ticks.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal::drop_in {

/// Watches one communicator, from just after its first barrier until it is freed. Its destructor
/// may run inside any call of MPI's, and so must make none.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Collective. Records one barrier, right after its end.
  virtual void saw(std::int64_t entry_ticks, std::int64_t exit_ticks, const void* caller,
                   Handling handling) = 0;
};

/// The entry points of the profile's library, which registers them when it is loaded.
struct Profiler {
  /// Collective over the job. Returns the clock to read, or nothing if there is to be no profile.
  std::optional<Ticks> (*start)(const Communicators& job);
  /// Collective over the communicator, after its first barrier.
  std::unique_ptr<Observer> (*observe)(MPI_Comm communicator);
  /// The program has called MPI_Pcontrol.
  void (*control)(int level);
  /// Collective over the job, if it has started.
  void (*finish)();
};

}  // namespace barrier_bench::internal::drop_in

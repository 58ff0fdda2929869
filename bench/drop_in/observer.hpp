// How the profile sees a program's barriers.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>

#include "drop_in/ticks.hpp"

namespace barrier_bench::internal::drop_in {

/// Of one communicator, from just after its first barrier until it is freed. Its destructor may run
/// inside any call of MPI's, and so must make none.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Collective, right after each barrier.
  virtual void saw(std::int64_t entry_ticks, std::int64_t exit_ticks, const void* caller,
                   bool replaced) = 0;
};

/// Collective, and may give nothing.
using MakeObserver = std::unique_ptr<Observer> (*)(MPI_Comm communicator);

/// For the communicators that have had no barrier yet.
void observe_with(MakeObserver make, Ticks ticks);

}  // namespace barrier_bench::internal::drop_in

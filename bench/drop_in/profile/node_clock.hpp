#pragma once

#include <mpi.h>

#include "drop_in/ticks.hpp"

namespace barrier_bench::internal::drop_in {

/// Turns ticks into nanoseconds, in the same way on all ranks of a node.
struct NodeClock {
  /// Collective. It takes a millisecond.
  static NodeClock agreed_in(MPI_Comm node);

  [[nodiscard]] std::int64_t ns(std::int64_t reading) const {
    return static_cast<std::int64_t>(static_cast<double>(reading - origin) * ns_per_tick);
  }

  Ticks ticks = Ticks::nanoseconds;
  std::int64_t origin = now_ns();
  double ns_per_tick = 1;
};

}  // namespace barrier_bench::internal::drop_in

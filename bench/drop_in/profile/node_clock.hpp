#pragma once

#include <mpi.h>

#include "drop_in/ticks.hpp"

namespace barrier_bench::internal::drop_in {

/// Turns ticks into nanoseconds, in the same way on all ranks of a node.
struct NodeClock {
  /// Collective. It takes a millisecond.
  static NodeClock agreed_in(MPI_Comm node);

  [[nodiscard]] std::int64_t ns(std::int64_t reading) const {
    return static_cast<std::int64_t>(__int128{reading - origin} * ns_per_tick >> fraction_bits);
  }

  Ticks ticks = Ticks::nanoseconds;
  std::int64_t origin = now_ns();
  /// In fixed point, which is quicker than the way through a double.
  static constexpr int fraction_bits = 32;
  std::int64_t ns_per_tick = std::int64_t{1} << fraction_bits;
};

}  // namespace barrier_bench::internal::drop_in

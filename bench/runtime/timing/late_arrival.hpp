#pragma once

namespace barrier_bench::internal {

/// A rank is late only if the others are already waiting, which takes so many barriers' time.
inline constexpr double least_barriers_per_delay = 3;

/// The delay of a late rank. It leaves room for the barrier to become slower by a half.
inline double delay_for(double barrier_ns) { return 1.5 * least_barriers_per_delay * barrier_ns; }

}  // namespace barrier_bench::internal

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace barrier_bench::internal {

/// CLOCK_MONOTONIC, which the processes of one node share.
inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A source of time: now_ns, or a made-up clock in a test.
using Clock = std::int64_t (*)();

inline double ns_since(std::int64_t start_ns, Clock clock = now_ns) {
  return static_cast<double>(clock() - start_ns);
}

/// The nanoseconds that one read of `clock` takes, in the best of a few tries.
inline double time_to_read(Clock clock) {
  constexpr int reads = 100;
  double least_ns = HUGE_VAL;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const std::int64_t start = clock();
    for (int read = 1; read < reads; ++read) clock();
    least_ns = std::min(least_ns, ns_since(start, clock) / reads);
  }
  return least_ns;
}

/// Busy work for a count of steps. It does not wait for the clock, so that it shows when a barrier
/// slows it down.
inline std::uint64_t compute(std::uint64_t state, std::int64_t steps) {
  for (; steps > 0; --steps) {
    state = state * state + 1;
    asm volatile("" : "+r"(state));
  }
  return state;
}

}  // namespace barrier_bench::internal

#pragma once

#include <chrono>
#include <cstdint>

namespace barrier_bench {

/// CLOCK_MONOTONIC, which the processes of one node share.
inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double ns_since(std::int64_t start_ns) { return static_cast<double>(now_ns() - start_ns); }

}  // namespace barrier_bench

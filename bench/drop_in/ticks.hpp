// The profile's clock. Two reads of now_ns() cost as much as a fast barrier, and two of the
// processor's counter half of that.
#pragma once

#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal::drop_in {

enum class Ticks { of_counter, nanoseconds };

/// The kernel's name for the counter, which it uses only if all CPUs agree on it.
#if defined(__x86_64__)
inline constexpr const char* counter_as_clock_source = "tsc";

inline std::int64_t read(Ticks ticks) {
  return ticks == Ticks::of_counter ? static_cast<std::int64_t>(__builtin_ia32_rdtsc()) : now_ns();
}

/// Reads the clock, but not before the loads of a barrier have arrived.
inline std::int64_t read_after_loads(Ticks ticks) {
  __builtin_ia32_lfence();
  return read(ticks);
}
#else
inline constexpr const char* counter_as_clock_source = "none that is read here";

inline std::int64_t read(Ticks /*ticks*/) { return now_ns(); }
inline std::int64_t read_after_loads(Ticks ticks) { return read(ticks); }
#endif

}  // namespace barrier_bench::internal::drop_in

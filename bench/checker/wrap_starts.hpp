// Where words start in a check of the wrap-around.
#pragma once

#include <array>
#include <cstdint>

namespace barrier_bench::internal {

/// Two first values for a barrier's words, which together show whether it survives a wrap-around.
struct WrapStart {
  const char* name;
  /// A start from which a word that grows by one in each episode wraps within `ranks` + 1 episodes.
  std::uint32_t near;
  /// Far from any wrap, and with the same remainders by the rank count and by small numbers. A
  /// barrier that fails from here too does not heed `initial_value`, which is no fault.
  std::uint32_t far;
};

inline std::array<WrapStart, 2> wrap_starts(int ranks) {
  const auto below = [count = static_cast<std::uint64_t>(ranks)](const char* name, int bits) {
    const std::uint64_t near = ((std::uint64_t{1} << bits) - 2) / count * count;
    const std::uint64_t period = std::uint64_t{256} * 3 * 5 * 7 * count;
    const std::uint64_t far = near % period + ((std::uint64_t{1} << 29) / period + 1) * period;
    return WrapStart{name, static_cast<std::uint32_t>(near), static_cast<std::uint32_t>(far)};
  };
  return {below("2^31", 31), below("2^32", 32)};
}

}  // namespace barrier_bench::internal

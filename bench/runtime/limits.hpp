// Sizes past which a request is refused at once. docs/reference.md lists them.
#pragma once

#include <cstddef>

namespace barrier_bench::internal {

inline constexpr int most_ranks = 16384;
inline constexpr std::size_t most_signals = std::size_t{1} << 21;
inline constexpr int most_words_per_rank = 1 << 16;
inline constexpr int most_cpus_in_map = 4096;

}  // namespace barrier_bench::internal

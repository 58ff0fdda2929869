// Which ranks share which parts of a machine.
#pragma once

#include <algorithm>

#include "barrier_bench/participant.hpp"

namespace barrier_bench::internal {

/// The object that holds a rank at each depth, from the whole machine down.
using Path = std::vector<int>;

/// The locality of ranks with these paths. Paths may differ in length, and lack names.
Locality locality_of(const std::vector<Path>& paths, const std::vector<std::string>& level_names,
                     int line_bytes = Level().cache_line_bytes);
/// The locality of `members` alone, which are numbered anew from zero.
Locality locality_among(const Locality& locality, const std::vector<int>& members);

inline int ranks_in(const Locality& locality) {
  return static_cast<int>(locality.back().leader.size());
}

inline int cache_line_bytes(const Locality& locality) { return locality.back().cache_line_bytes; }

/// Processors with lines of 64 bytes fetch them in pairs.
inline constexpr int least_default_padding = 128;

/// The bytes between words that must not slow each other.
inline int default_padding(const Locality& locality) {
  return std::max(cache_line_bytes(locality), least_default_padding);
}

/// The innermost level that two ranks share.
std::size_t common_level(const Locality& locality, int rank, int other);

}  // namespace barrier_bench::internal

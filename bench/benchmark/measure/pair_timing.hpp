// One rank's part in timing the latency between two ranks.
#pragma once

#include "benchmark/measure/director.hpp"
#include "benchmark/measure/launch_memory.hpp"

namespace barrier_bench::internal {

/// One line's address and home memory would skew a whole map, so a pair is timed on so many lines
/// at each of its two ranks.
inline constexpr int lines_per_home = 3;

/// Carries out a `core_to_core` order, between the team set's two most distant ranks.
Reply time_farthest_pair(const Order& order, const TeamSet& team_set, const Communicators& world,
                         const LaunchMemory& memory);

/// Carries out a `map_pair` order. The readings are the times of `count` round trips: on each line
/// at the first rank, on each line at the second, and of messages.
Reply time_pair_for_map(const Order& order, const TeamSet& team_set, const Communicators& world,
                        const LaunchMemory& memory);

}  // namespace barrier_bench::internal

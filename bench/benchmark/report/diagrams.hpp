#pragma once

#include <string>
#include <vector>

#include "runtime/schedule/proof.hpp"

namespace barrier_bench::internal {

inline constexpr int most_ranks_in_diagram = 16;

/// A column for each rank and an arrow for each signal, with time running down.
std::string timeline(const TeamSchedule& schedule,
                     const std::vector<std::vector<int>>& depth_before);

/// Counts by sender and receiver: a square for few ranks, a list for many.
std::string signal_matrix(const std::vector<std::vector<double>>& counts);

}  // namespace barrier_bench::internal

// Rank 0's part in mapping a node: one pair of ranks at a time, while the others sleep.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// One line's address and home memory would skew a whole map.
inline constexpr int lines_per_home = 3;

/// Measures the pairs of the plan's one team set. However short the budget, each level gets some.
void map_pairs(const MeasureContext& context, double budget_ns);

}  // namespace barrier_bench::internal

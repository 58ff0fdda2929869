// Rank 0's part in mapping a node: one pair of ranks at a time, while the others sleep.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// Measures the pairs of the plan's one team set. However short the budget, each level gets some.
void map_pairs(Director& director, double budget_ns);

}  // namespace barrier_bench::internal

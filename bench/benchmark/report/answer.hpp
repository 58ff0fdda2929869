#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

/// The last lines of a run: which barrier won, and how to get it in one's own program.
std::string answer(const Results& results);

}  // namespace barrier_bench::internal

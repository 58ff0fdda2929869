// Finds each barrier's own pauses: the delays in its samples that the node's noise cannot explain.
#pragma once

#include "benchmark/measure/sample_log.hpp"

namespace barrier_bench::internal {

/// What a barrier's own rare pauses add to each call.
struct Pauses {
  double ns = 0;
  /// Half the width of the 95% interval.
  double margin_ns = 0;
};

/// The own pauses of each case, in the order of the plan.
std::vector<Pauses> pauses_in(const SampleLog& log);

}  // namespace barrier_bench::internal

// Which barrier won. Cases of one round share the machine's drift, so only their ratios count.
// docs/method.md gives the rule, and scripts/barrier_tools/statistics/winners.py applies it to
// launches.
#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

/// The cases that no other is shown to beat: the leader first, then the nearest to it. Those that
/// run the very same barrier stand together. Empty if nothing was timed.
std::vector<const CaseResult*> winners_of(const Group& group);

}  // namespace barrier_bench::internal

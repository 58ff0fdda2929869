// The values that options take, besides plain numbers.
#pragma once

#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// "2", "4..6", "4-6", "pow2" or "all".
RankCounts parse_rank_counts(std::string_view item);

/// "1,2" or "1..4".
std::vector<int> parse_team_counts(std::string_view list);

/// "0-3,8" or "0..3,8", sorted.
CpuSet parse_cpus(std::string_view list);

std::vector<Pattern> parse_patterns(std::string_view list);

AlgorithmSpec parse_baseline(std::string_view text, const Catalogue& catalogue);

}  // namespace barrier_bench::internal

#include "benchmark/analysis/winners.hpp"

#include <algorithm>

namespace barrier_bench::internal {

std::vector<const CaseResult*> winners_of(const Group& group) {
  // One barrier, measured twice in a launch, can differ from itself by about this much.
  constexpr double least_lead = 1.02;

  // Of cases that run the same barrier only the first competes, since the best of several would
  // have an edge.
  std::vector<const CaseResult*> rivals;
  for (const CaseResult* result : group.ranked) {
    if (result->time_ns && (rivals.empty() || rivals.back()->barrier() != result->barrier()))
      rivals.push_back(result);
  }
  if (rivals.empty()) return {};

  const CaseResult* leader = rivals.front();
  const auto lag = [&](const CaseResult* rival, int claims = 1) {
    return paired_ratio(*rival, *leader, claims).value_or(Estimate{1, {}});
  };
  for (const CaseResult* rival : rivals) {
    if (lag(rival).median < 1) leader = rival;
  }
  std::ranges::stable_sort(
      rivals, {}, [&](auto* rival) { return std::pair(rival != leader, lag(rival).median); });

  std::vector<const CaseResult*> winners;
  int tied = 0;
  for (const CaseResult* rival : rivals) {
    // The more rivals tie, the likelier it is that luck picked the leader, so the surer its lead
    // must be.
    const auto [ratio, interval] = lag(rival, std::max(tied, 1));
    if (interval && interval->low > 1 && ratio > least_lead) continue;
    ++tied;
    std::ranges::copy_if(group.ranked, std::back_inserter(winners), [&](auto* each) {
      return each->time_ns && each->barrier() == rival->barrier();
    });
  }
  return winners;
}

}  // namespace barrier_bench::internal

#include "benchmark/analysis/node_map.hpp"

namespace barrier_bench::internal {
namespace {

constexpr double misfit_ratio = 1.5;

double median(const std::vector<double>& values) { return median_of(values).value(); }

Spread spread_of(const std::vector<double>& values) {
  return {std::ranges::min(values), median(values), std::ranges::max(values)};
}

/// The CPUs of each group at `level`, such as those of each L3 cache. `cpus` has each rank's CPU.
std::vector<CpuSet> groups_of(const Level& level, const std::vector<int>& cpus) {
  std::map<int, std::set<int>> by_leader;
  for (std::size_t rank = 0; rank < cpus.size(); ++rank)
    by_leader[level.leader[rank]].insert(cpus[rank]);
  std::vector<CpuSet> groups;
  groups.reserve(by_leader.size());
  for (const auto& [leader, members] : by_leader)
    groups.emplace_back(members.begin(), members.end());
  return groups;
}

/// Sums up the measured `pairs` of one level, estimates the others from them, and notes those that
/// do not fit.
void add_level(NodeMap& map, const Level& level, const std::vector<int>& cpus,
               const std::vector<std::pair<int, int>>& pairs) {
  auto& [core_to_core, message] = map.latencies;
  PairLog all;
  for (const auto& [one, other] : pairs) {
    if (!core_to_core.has(one, other)) continue;
    all.core_to_core_ns.push_back(core_to_core.at(one, other));
    all.message_ns.push_back(message.at(one, other));
  }
  if (all.core_to_core_ns.empty()) return;
  const MapLevel& added = map.levels.emplace_back(
      MapLevel{level.name, groups_of(level, cpus), pairs.size(), all.core_to_core_ns.size(),
               spread_of(all.core_to_core_ns), spread_of(all.message_ns)});
  for (const auto& [one, other] : pairs) {
    if (!core_to_core.has(one, other)) {
      core_to_core.set(one, other, added.core_to_core_ns.median);
      message.set(one, other, added.message_ns.median);
    }
    const double ratio = core_to_core.at(one, other) / added.core_to_core_ns.median;
    if (std::max(ratio, 1 / ratio) > misfit_ratio)
      map.misfits.push_back({one, other, map.levels.size() - 1, ratio});
  }
}

}  // namespace

NodeMap summarize_map(const SampleLog& log, const Topology& topology) {
  const TeamSet& team_set = log.plan.team_sets.front();
  const std::vector<int>& cpus = team_set.cpus;
  const PairTable empty(std::ranges::max(cpus) + 1);
  NodeMap map{topology.to_xml(), cpus, {empty, empty}};
  std::ranges::sort(map.cpus);
  for (const auto& [ranks, times] : log.pairs) {
    map.latencies.core_to_core.set(cpus[ranks.first], cpus[ranks.second],
                                   median(times.core_to_core_ns));
    map.latencies.message.set(cpus[ranks.first], cpus[ranks.second], median(times.message_ns));
  }
  map.measured = map.latencies.core_to_core;

  std::vector<std::vector<std::pair<int, int>>> by_level(team_set.locality.size());
  for (int second = 1; second < team_set.size(); ++second) {
    for (int first = 0; first < second; ++first)
      by_level[common_level(team_set.locality, first, second)].emplace_back(
          std::minmax(cpus[first], cpus[second]));
  }
  for (std::size_t level = 0; level < by_level.size(); ++level)
    add_level(map, team_set.locality[level], cpus, by_level[level]);
  std::ranges::stable_sort(map.misfits, {}, [](const OutlierPair& each) {
    return std::min(each.ratio, 1 / each.ratio);
  });
  return map;
}

}  // namespace barrier_bench::internal

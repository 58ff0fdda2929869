#include "runtime/machine/cpu_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace barrier_bench::internal {
namespace {

/// One step of bipartite matching: finds `rank` a CPU, moving other ranks if need be.
bool find_cpu(std::size_t rank, const std::vector<CpuSet>& bindings,
              std::map<int, std::size_t>& occupant, std::vector<bool>& moved) {
  if (moved[rank]) return false;
  moved[rank] = true;
  const auto take = [&](int cpu) { return occupant.emplace(cpu, rank).second; };
  const auto displace = [&](int cpu) {
    if (!find_cpu(occupant[cpu], bindings, occupant, moved)) return false;
    occupant[cpu] = rank;
    return true;
  };
  return std::ranges::any_of(bindings[rank], take) || std::ranges::any_of(bindings[rank], displace);
}

}  // namespace

CpuMask to_mask(const CpuSet& cpus) {
  CpuMask mask;
  for (const std::size_t cpu : cpus) {
    if (cpu < mask.size()) mask.set(cpu);
  }
  return mask;
}

CpuSet to_cpus(const CpuMask& mask) {
  CpuSet cpus;
  for (std::size_t cpu = 0, count = mask.count(); cpus.size() < count; ++cpu) {
    if (mask[cpu]) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

CpuSet intersection(const CpuSet& left, const CpuSet& right) {
  CpuSet both;
  std::ranges::copy_if(left, std::back_inserter(both),
                       [&](int cpu) { return std::ranges::binary_search(right, cpu); });
  return both;
}

CpuSet union_of(const std::vector<CpuSet>& sets) {
  std::set<int> cpus;
  for (const CpuSet& set : sets) cpus.insert(set.begin(), set.end());
  return {cpus.begin(), cpus.end()};
}

std::string format_cpus(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

std::vector<std::optional<int>> one_each(const std::vector<std::vector<int>>& wishes) {
  std::map<int, std::size_t> occupant;
  for (std::size_t rank = 0; rank < wishes.size(); ++rank) {
    std::vector<bool> moved(wishes.size());
    find_cpu(rank, wishes, occupant, moved);
  }
  std::vector<std::optional<int>> granted(wishes.size());
  for (const auto& [cpu, rank] : occupant) granted[rank] = cpu;
  return granted;
}

std::vector<int> crowded_ranks(const std::vector<CpuSet>& bindings) {
  std::map<int, std::size_t> occupant;
  std::vector<int> crowd;
  for (std::size_t rank = 0; rank < bindings.size() && crowd.empty(); ++rank) {
    std::vector<bool> moved(bindings.size());
    if (find_cpu(rank, bindings, occupant, moved)) continue;
    // The search has visited all ranks that hold a CPU which this one could take.
    std::vector<CpuSet> visited;
    for (std::size_t other = 0; other <= rank; ++other) {
      if (moved[other]) visited.push_back(bindings[other]);
    }
    const CpuSet contested = union_of(visited);
    for (int other = 0; other < std::ssize(bindings); ++other) {
      if (std::ranges::includes(contested, bindings[other])) crowd.push_back(other);
    }
  }
  return crowd;
}

}  // namespace barrier_bench::internal

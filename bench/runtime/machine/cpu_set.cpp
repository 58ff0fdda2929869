#include "runtime/machine/cpu_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace barrier_bench::internal {
namespace {

/// One step of bipartite matching: finds `rank` a CPU, moving other ranks if need be. If there is
/// none, it returns the ranks that it tried to move.
std::vector<std::size_t> find_cpu(std::size_t rank, const std::vector<CpuSet>& bindings,
                                  std::map<int, std::size_t>& occupant) {
  std::vector<std::size_t> tried{rank};
  /// For each tried rank but the first: the rank that wants its CPU, and that CPU.
  std::map<std::size_t, std::pair<std::size_t, int>> displaced_by;
  for (std::size_t next = 0; next < tried.size(); ++next) {
    std::size_t mover = tried[next];
    const CpuSet& cpus = bindings[mover];
    const auto free = std::ranges::find_if(cpus, [&](int cpu) { return !occupant.contains(cpu); });
    if (free != cpus.end()) {
      int cpu = *free;
      while ((occupant[cpu] = mover) != rank) std::tie(mover, cpu) = displaced_by.at(mover);
      return {};
    }
    for (const int cpu : cpus) {
      if (displaced_by.try_emplace(occupant[cpu], mover, cpu).second)
        tried.push_back(occupant[cpu]);
    }
  }
  return tried;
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

std::vector<std::optional<int>> assign_own_cpus(const std::vector<std::vector<int>>& wishes) {
  std::map<int, std::size_t> occupant;
  for (std::size_t rank = 0; rank < wishes.size(); ++rank) find_cpu(rank, wishes, occupant);
  std::vector<std::optional<int>> granted(wishes.size());
  for (const auto& [cpu, rank] : occupant) granted[rank] = cpu;
  return granted;
}

std::vector<int> crowded_ranks(const std::vector<CpuSet>& bindings) {
  std::map<int, std::size_t> occupant;
  std::vector<int> crowd;
  for (std::size_t rank = 0; rank < bindings.size() && crowd.empty(); ++rank) {
    // The search visits all ranks that hold a CPU which this one could take.
    std::vector<CpuSet> visited;
    for (const std::size_t other : find_cpu(rank, bindings, occupant))
      visited.push_back(bindings[other]);
    if (visited.empty()) continue;
    const CpuSet contested = union_of(visited);
    for (int other = 0; other < std::ssize(bindings); ++other) {
      if (std::ranges::includes(contested, bindings[other])) crowd.push_back(other);
    }
  }
  return crowd;
}

}  // namespace barrier_bench::internal

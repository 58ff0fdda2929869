// hwloc makes a kind of CPUs for each capacity or top frequency, so one design of core may be
// several kinds. The maker's own label counts first.
#include "benchmark/plan/core_kinds.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// One kind of core, such as the performance cores, as hwloc reports it.
struct Kind {
  CpuSet cpus;
  /// From 0 for the slowest; -1 if unknown.
  int rank = -1;
  std::map<std::string, std::string> facts{};
};

/// hwloc's kinds of CPUs, the slowest first.
std::vector<Kind> kinds_of(const Topology& topology) {
  std::vector<Kind> kinds(std::max(hwloc_cpukinds_get_nr(topology.get(), 0), 0));
  for (unsigned index = 0; index < kinds.size(); ++index) {
    const Bitmap cpus = to_bitmap({});
    unsigned count = 0;
    hwloc_info_s* facts = nullptr;
    hwloc_cpukinds_get_info(topology.get(), index, cpus.get(), &kinds[index].rank, &count, &facts,
                            0);
    kinds[index].cpus = to_cpus(cpus.get());
    for (const hwloc_info_s& fact : std::span(facts, count))
      kinds[index].facts[fact.name] = fact.value;
  }
  return kinds;
}

/// The rank of the slowest performance kind. It follows the widest gap in speed, if that is wider
/// than between cores of one design. Without figures it is the second.
int first_fast_rank(const std::vector<Kind>& kinds) {
  for (const char* const key : {"LinuxCapacity", "FrequencyMaxMHz"}) {
    if (!std::ranges::all_of(kinds, [&](auto& kind) { return kind.facts.contains(key); })) continue;
    const auto speed = [&](std::size_t index) {
      return static_cast<double>(to_integer(kinds[index].facts.at(key)).value_or(0));
    };
    double widest = 1.15;
    int first = 0;
    for (std::size_t index = 1; index < kinds.size(); ++index) {
      if (speed(index) <= widest * speed(index - 1)) continue;
      widest = speed(index) / speed(index - 1);
      first = kinds[index].rank;
    }
    return first;
  }
  return 1;
}

}  // namespace

CpuSet efficiency_cpus(const Topology& topology) {
  const std::vector<Kind> kinds = kinds_of(topology);
  const int first_fast = first_fast_rank(kinds);
  CpuSet cpus;
  for (const Kind& kind : kinds) {
    const auto type = kind.facts.find("CoreType");
    const bool efficient = type == kind.facts.end() ? kind.rank >= 0 && kind.rank < first_fast
                                                    : type->second != "IntelCore" &&
                                                          !type->second.ends_with("Performance");
    if (efficient) cpus.insert(cpus.end(), kind.cpus.begin(), kind.cpus.end());
  }
  std::ranges::sort(cpus);
  return kinds.size() > 1 ? cpus : CpuSet{};
}

}  // namespace barrier_bench::internal

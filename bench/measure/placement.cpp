#include "measure/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "barrier_bench/error.hpp"
#include "runtime/text.hpp"
#include "values.hpp"

namespace barrier_bench {
namespace {

constexpr std::array placement_names{"auto", "compact", "spread", "smt", "launcher"};

/// The first item of each list, then the second of each, and so on.
template <class Item>
std::vector<Item> interleave(const std::vector<std::vector<Item>>& lists) {
  std::size_t longest = 0;
  for (const auto& list : lists) longest = std::max(longest, list.size());
  std::vector<Item> items;
  for (std::size_t turn = 0; turn < longest; ++turn) {
    for (const auto& list : lists) {
      if (turn < list.size()) items.push_back(list[turn]);
    }
  }
  return items;
}

template <class Item>
std::vector<Item> concatenate(const std::vector<std::vector<Item>>& lists) {
  std::vector<Item> items;
  for (const auto& list : lists) items.insert(items.end(), list.begin(), list.end());
  return items;
}

CpuSet intersection(const CpuSet& left, const CpuSet& right) {
  CpuSet both;
  std::ranges::copy_if(left, std::back_inserter(both),
                       [&](int cpu) { return std::ranges::binary_search(right, cpu); });
  return both;
}

/// The usable threads of each core below `object`: neighbours first, or taking turns among the
/// branches at every level.
std::vector<CpuSet> cores_below(hwloc_obj_t object, const CpuSet& usable, bool take_turns) {
  if (object->type == HWLOC_OBJ_CORE || object->type == HWLOC_OBJ_PU) {
    const CpuSet threads = intersection(to_cpus(object->cpuset), usable);
    if (threads.empty()) return {};
    return {threads};
  }
  std::vector<std::vector<CpuSet>> branches;
  for (hwloc_obj_t child = object->first_child; child != nullptr; child = child->next_sibling) {
    branches.push_back(cores_below(child, usable, take_turns));
  }
  return take_turns ? interleave(branches) : concatenate(branches);
}

}  // namespace

std::vector<Placement> parse_placements(std::string_view list) {
  std::vector<Placement> placements;
  for (const std::string& name : split(list, ',')) {
    placements.push_back(static_cast<Placement>(
        index_of_name("placement", name, {placement_names.begin(), placement_names.end()})));
  }
  return placements;
}

std::string_view to_string(Placement placement) {
  return placement_names.at(static_cast<std::size_t>(placement));
}

CpuSet usable_cpus(const Topology& topology, const CpuSet& given,
                   const std::optional<std::string>& cpus,
                   const std::optional<std::string>& core_kind) {
  CpuSet usable = cpus ? parse_cpus(*cpus) : given;
  if (!std::ranges::includes(given, usable)) {
    throw Error(fmt::format("--cpus {} goes outside the CPUs that are allowed; choose from {}",
                            format_cpus(usable), format_cpus(given)));
  }
  if (core_kind) {
    const bool efficient =
        index_of_name("core kind", *core_kind, {"performance", "efficiency"}) == 1;
    const CpuSet efficient_cpus = topology.efficiency_cpus();
    const std::string before = format_cpus(usable);
    std::erase_if(usable, [&](int cpu) {
      return std::ranges::binary_search(efficient_cpus, cpu) != efficient;
    });
    if (usable.empty()) {
      throw Error(
          fmt::format("none of the CPUs {} is on a core of the kind '{}'", before, *core_kind));
    }
  }
  return usable;
}

std::vector<int> cpu_order(const Topology& topology, const CpuSet& usable, Placement placement) {
  const std::vector<CpuSet> cores =
      cores_below(hwloc_get_root_obj(topology.get()), usable, placement == Placement::spread);
  if (cores.empty()) throw Error("the topology has no CPU that may be used");
  return placement == Placement::smt ? concatenate(cores) : interleave(cores);
}

bool mixes_core_kinds(const Topology& topology, const std::vector<int>& cpus) {
  const std::size_t efficient = intersection(cpus, topology.efficiency_cpus()).size();
  return efficient > 0 && efficient < cpus.size();
}

}  // namespace barrier_bench

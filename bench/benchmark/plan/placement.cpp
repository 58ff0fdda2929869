#include "benchmark/plan/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

/// A hardware thread.
struct Thread {
  hwloc_obj_t object;
  /// The thread's number among the usable threads of its core.
  int place_in_core;

  [[nodiscard]] int cpu() const { return static_cast<int>(object->os_index); }
};

hwloc_obj_t core_holding(hwloc_obj_t thread) {
  return thread->parent->type == HWLOC_OBJ_CORE ? thread->parent : thread;
}

/// The usable hardware threads in hwloc's order, in which neighbours follow each other.
std::vector<Thread> threads_in(const Topology& topology, const CpuSet& usable) {
  std::vector<Thread> threads;
  std::map<hwloc_obj_t, int> taken;
  for (hwloc_obj_t object = hwloc_get_obj_by_type(topology.get(), HWLOC_OBJ_PU, 0);
       object != nullptr; object = object->next_cousin) {
    if (std::ranges::binary_search(usable, static_cast<int>(object->os_index)))
      threads.push_back({object, taken[core_holding(object)]++});
  }
  if (threads.empty()) throw Error("the topology has no CPU that may be used");
  return threads;
}

/// Orders the threads so that the next always lies in a least used package; among those, in a least
/// used NUMA node; and so on inwards. The outermost level counts most, so it is sorted last.
void spread_out(const Topology& topology, std::vector<Thread>& threads) {
  for (int depth = hwloc_topology_get_depth(topology.get()) - 2; depth > 0; --depth) {
    std::map<hwloc_obj_t, int> used;
    std::map<int, int> earlier;
    for (const Thread& thread : threads) {
      // A branch that lacks this level counts as the object below.
      hwloc_obj_t holder = thread.object;
      while (holder->parent->depth >= depth) holder = holder->parent;
      earlier[thread.cpu()] = used[holder]++;
    }
    std::ranges::stable_sort(threads, {}, [&](const Thread& thread) {
      return std::pair(thread.place_in_core, earlier[thread.cpu()]);
    });
  }
}

}  // namespace

CpuSet usable_cpus(const Topology& topology, const CpuSet& given, const CpuFilter& filter) {
  CpuSet usable = filter.cpus.value_or(given);
  if (!std::ranges::includes(given, usable)) {
    throw Error(fmt::format("--cpus {} goes outside the CPUs that are allowed; choose from {}",
                            format_cpus(usable), format_cpus(given)));
  }
  if (filter.kind) {
    const bool efficient = filter.kind == CoreKind::efficiency;
    const CpuSet efficient_cpus = efficiency_cpus(topology);
    const std::string before = format_cpus(usable);
    std::erase_if(usable, [&](int cpu) {
      return std::ranges::binary_search(efficient_cpus, cpu) != efficient;
    });
    if (usable.empty()) {
      throw Error(fmt::format("none of the CPUs {} is on a core of the kind '{}'", before,
                              core_kind_names.at(efficient)));
    }
  }
  return usable;
}

int count_cores(const Topology& topology, const CpuSet& usable) {
  return static_cast<int>(
      std::ranges::count(threads_in(topology, usable), 0, &Thread::place_in_core));
}

std::vector<int> cpus_for(const Topology& topology, const CpuSet& usable, Placement placement,
                          int ranks) {
  std::vector<Thread> order = threads_in(topology, usable);
  if (placement != Placement::smt) std::ranges::stable_sort(order, {}, &Thread::place_in_core);
  if (placement == Placement::spread) spread_out(topology, order);
  std::vector<int> cpus(ranks);
  for (std::size_t rank = 0; rank < cpus.size(); ++rank)
    cpus[rank] = order[rank % order.size()].cpu();
  return cpus;
}

std::vector<int> cpus_inside(const Topology& topology, const std::vector<CpuSet>& masks,
                             const std::vector<CpuSet>& homes) {
  std::vector<std::vector<int>> cpus(masks.size());
  std::vector<std::vector<int>> cores(masks.size());
  std::map<int, int> core_of;
  for (std::size_t rank = 0; rank < masks.size(); ++rank) {
    std::vector<Thread> threads = threads_in(topology, masks[rank]);
    std::ranges::stable_sort(threads, {}, [&](const Thread& thread) {
      return std::pair(!std::ranges::binary_search(homes[rank], thread.cpu()),
                       thread.place_in_core);
    });
    for (const Thread& thread : threads) {
      cpus[rank].push_back(thread.cpu());
      core_of[thread.cpu()] = static_cast<int>(core_holding(thread.object)->gp_index);
      if (thread.place_in_core == 0) cores[rank].push_back(core_of[thread.cpu()]);
    }
  }
  const std::vector<std::optional<int>> own_core = assign_own_cpus(cores);
  for (std::size_t rank = 0; rank < masks.size(); ++rank)
    std::ranges::stable_partition(cpus[rank],
                                  [&](int cpu) { return core_of[cpu] == own_core[rank]; });

  // Ranks that are too many for their mask start over in it.
  std::map<CpuSet, std::size_t> too_many;
  std::vector<int> chosen;
  for (const std::optional<int>& cpu : assign_own_cpus(cpus)) {
    const CpuSet& mask = masks[chosen.size()];
    chosen.push_back(cpu ? *cpu : mask[too_many[mask]++ % mask.size()]);
  }
  return chosen;
}

}  // namespace barrier_bench::internal

#include "benchmark/plan/boundaries.hpp"

#include <set>

namespace barrier_bench::internal {

Boundaries boundaries_of(const Topology& topology, const std::vector<int>& cpus) {
  const auto above = [&](int cpu, hwloc_obj_type_t type) {
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(topology.get(), static_cast<unsigned>(cpu));
    return thread == nullptr ? nullptr
                             : hwloc_get_ancestor_obj_by_type(topology.get(), type, thread);
  };
  Boundaries found;
  std::set<int> taken;
  std::set<hwloc_obj_t> cores;
  for (int before = 0; before < std::ssize(cpus) && taken.insert(cpus[before]).second; ++before) {
    const int cpu = cpus[before];
    for (const auto& [type, name] :
         {std::pair{HWLOC_OBJ_L3CACHE, "L3"}, {HWLOC_OBJ_PACKAGE, "package"}}) {
      if (above(cpu, type) != above(cpus.front(), type)) found.try_emplace(name, before);
    }
    if (topology.numa_nodes({cpu}) != topology.numa_nodes({cpus.front()}))
      found.try_emplace("NUMA node", before);
    hwloc_obj_t core = above(cpu, HWLOC_OBJ_CORE);
    if (core != nullptr && !cores.insert(core).second) found.try_emplace("second threads", before);
  }
  std::erase_if(found, [](const auto& each) { return each.second < 2; });
  return found;
}

}  // namespace barrier_bench::internal

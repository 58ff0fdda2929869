#include "benchmark/launch/home.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

/// Moves this process's pages to the NUMA node of `cpus`.
void fetch_pages(const Topology& topology, const CpuSet& cpus) {
  // A memory policy, such as numactl's, is the user's own choice.
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_MIXED;
  hwloc_get_membind(topology.get(), to_bitmap({}).get(), &policy, HWLOC_MEMBIND_THREAD);
  if (policy != HWLOC_MEMBIND_FIRSTTOUCH) return;
  const Bitmap bitmap = to_bitmap(cpus);
  hwloc_set_membind(topology.get(), bitmap.get(), HWLOC_MEMBIND_BIND,
                    HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_MIGRATE);
  hwloc_set_membind(topology.get(), bitmap.get(), HWLOC_MEMBIND_DEFAULT, HWLOC_MEMBIND_THREAD);
}

/// Which of `cpus` share an object, whatever its type.
std::set<CpuSet> groups_among(const CpuSet& cpus, const Topology& topology) {
  std::set<CpuSet> groups{{}};
  for (int depth = 0; depth < hwloc_topology_get_depth(topology.get()); ++depth) {
    for (hwloc_obj_t object = hwloc_get_obj_by_depth(topology.get(), depth, 0); object != nullptr;
         object = object->next_cousin)
      groups.insert(intersection(to_cpus(object->cpuset), cpus));
  }
  return groups;
}

/// Finds the topology to work with. The user's variables may replace what hwloc finds, rightly or
/// wrongly.
Home with_topology_in_use() {
  const Topology stated = Topology::of_this_machine();
  std::map<std::string, std::string> given;
  for (const char* const name : {"HWLOC_SYNTHETIC", "HWLOC_XMLFILE"}) {
    if (const char* const value = std::getenv(name)) given[name] = value;
    unsetenv(name);
  }
  if (given.empty()) return {stated};
  const Topology real = Topology::of_this_machine();
  for (const auto& [name, value] : given) setenv(name.c_str(), value.c_str(), 1);
  // Even through a true description, hwloc would bind nothing.
  if (describes(stated, real)) return {real};
  return {stated, given.begin()->first};
}

}  // namespace

bool describes(const Topology& stated, const Topology& real) {
  const CpuSet present = to_cpus(hwloc_topology_get_complete_cpuset(real.get()));
  return std::ranges::includes(present, stated.cpus()) &&
         groups_among(real.cpus(), stated) == groups_among(real.cpus(), real);
}

CpuSet home_cpus(const Topology& topology, const CpuSet& mask, const CpuFilter& filter,
                 Placement placement, int rank_on_host) {
  if (placement == Placement::launcher) return mask;
  int cpu = 0;
  try {
    const CpuSet usable = usable_cpus(topology, filter.cpus ? topology.cpus() : mask, filter);
    cpu = cpus_for(topology, usable, placement, rank_on_host + 1).back();
  } catch (const Error&) {
    return mask;  // Once the ranks can talk, they find out whether it is an error.
  }
  CpuSet home = filter.cpus.value_or(mask);
  std::erase_if(home, [&, nodes = topology.numa_nodes({cpu})](int other) {
    return topology.numa_nodes({other}) != nodes;
  });
  return home;
}

Home move_home(const CpuFilter& filter, Placement placement, int rank_on_host) {
  Home home = with_topology_in_use();
  const Topology& topology = home.topology;
  home.mask = topology.binding();
  home.cpus = home_cpus(topology, home.mask, filter, placement, rank_on_host);
  if (topology.numa_nodes(home.cpus) != topology.numa_nodes(home.mask)) {
    topology.bind(home.cpus);
    fetch_pages(topology, home.cpus);
  }
  return home;
}

}  // namespace barrier_bench::internal

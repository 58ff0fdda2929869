// hwloc reads every CPU of the machine, which on a large node takes each rank longer than thousands
// of barriers save. A rank needs to know only its own.
#include <fmt/format.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

Position Position::from_kernel(const CpuSet& binding, unsigned numa_node, int rank,
                               const std::string& root) {
  const std::string cpu = fmt::format("{}/cpu/cpu{}/", root, binding.front());
  Position mine{binding, {0}, {"Machine"}};
  const auto add_level = [&](const char* name, const Bitmap& sharers) {
    const bool covers = hwloc_bitmap_isincluded(to_bitmap(binding).get(), sharers.get()) != 0;
    // A level that the machine lacks parts nobody.
    const bool lacks = hwloc_bitmap_iszero(sharers.get()) != 0;
    mine.path.push_back(lacks ? 0 : covers ? hwloc_bitmap_first(sharers.get()) : -1 - rank);
    mine.level_names.emplace_back(name);
  };
  for (const auto& [name, file] :
       {std::pair{"Package", cpu + "topology/core_siblings_list"},
        {"NUMANode", fmt::format("{}/node/node{}/cpulist", root, numa_node)},
        {"L3", cpu + "cache/index3/shared_cpu_list"},
        {"L2", cpu + "cache/index2/shared_cpu_list"},
        {"Core", cpu + "topology/thread_siblings_list"}}) {
    std::string list;
    std::ifstream(file) >> list;
    const Bitmap sharers = to_bitmap({});
    hwloc_bitmap_list_sscanf(sharers.get(), list.c_str());
    add_level(name, sharers);
  }
  add_level("PU", to_bitmap({binding.front()}));
  for (const char* const cache : {"index0", "index2"}) {
    int bytes = 0;
    std::ifstream(fmt::format("{}cache/{}/coherency_line_size", cpu, cache)) >> bytes;
    mine.cache_line_bytes = std::max(mine.cache_line_bytes, bytes);
  }
  return mine;
}

CpuSet binding_from_kernel() {
  CpuMask mask;
  sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(&mask));
  return to_cpus(mask);
}

Position Position::from_kernel(int rank) {
  unsigned numa_node = 0;
  syscall(SYS_getcpu, nullptr, &numa_node, nullptr);  // glibc 2.28 has no getcpu().
  return from_kernel(binding_from_kernel(), numa_node, rank, "/sys/devices/system");
}

}  // namespace barrier_bench::internal

// A machine as hwloc shows it.
#pragma once

// An MPI compiler wrapper may pass hwloc's folder as one of ours, and its header then warns.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#include <hwloc.h>
#pragma GCC diagnostic pop

#include <memory>
#include <optional>

#include "runtime/machine/cpu_set.hpp"
#include "runtime/machine/locality.hpp"

namespace barrier_bench::internal {

/// What the names of Arm processors begin with.
inline constexpr std::string_view arm_prefix = "aarch64";

class Topology {
 public:
  static Topology of_this_machine();
  /// This machine with the parts that this job may not use.
  static Topology of_whole_machine();
  /// Both throw Error if hwloc cannot read it.
  static Topology from_xml(const std::string& xml);
  static Topology from_synthetic(const std::string& description);

  [[nodiscard]] hwloc_topology_t get() const { return handle_.get(); }
  [[nodiscard]] std::string to_xml() const;
  [[nodiscard]] CpuSet cpus() const;
  /// The NUMA nodes that are local to any of `cpus`, by the system's numbers.
  [[nodiscard]] std::vector<int> numa_nodes(const CpuSet& cpus) const;
  [[nodiscard]] int count(hwloc_obj_type_t type) const;
  /// "2 packages, 2 NUMA nodes, 2 L3s, 40 cores, 80 threads".
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::optional<std::string> processor() const;
  /// The longest line of any cache, or the usual length if hwloc knows none.
  [[nodiscard]] int cache_line_bytes() const;

  /// The path of a rank that may run on any of `cpus`. Below the smallest object that covers them
  /// it shares nothing with anybody, which `rank` is needed to say.
  [[nodiscard]] Path path(const CpuSet& cpus, int rank) const;
  /// The name of each depth: "Machine", "Package", "NUMANode", "L3", "Core", "PU" and the like.
  [[nodiscard]] std::vector<std::string> level_names() const;

  /// What the calling thread may run on, as the system tells it.
  [[nodiscard]] CpuSet binding() const;
  /// Binds the calling thread. Only binding() can tell whether that took effect.
  void bind(const CpuSet& cpus) const;

 private:
  Topology();
  static Topology discover(unsigned long flags);
  void load(const char* failure);

  std::shared_ptr<hwloc_topology> handle_;
};

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap to_bitmap(const std::vector<int>& numbers);
CpuSet to_cpus(hwloc_const_bitmap_t bitmap);

}  // namespace barrier_bench::internal

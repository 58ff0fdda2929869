#include "runtime/machine/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "barrier_bench/error.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {

namespace {

/// On aarch64 the kernel gives only numbers. Tuning files hold these names, so they must not
/// change.
std::string name_of_arm(std::string_view implementer, std::string_view part) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 12> servers{{
      {"0x41:0xd08", "Cortex-A72"},
      {"0x41:0xd0c", "Neoverse N1"},
      {"0x41:0xd40", "Neoverse V1"},
      {"0x41:0xd49", "Neoverse N2"},
      {"0x41:0xd4f", "Neoverse V2"},
      {"0x41:0xd84", "Neoverse V3"},
      {"0x41:0xd8e", "Neoverse N3"},
      {"0x43:0x0af", "ThunderX2"},
      {"0x46:0x001", "A64FX"},
      {"0x48:0xd01", "Kunpeng 920"},
      {"0xc0:0xac3", "AmpereOne"},
      {"0xc0:0xac4", "AmpereOne A"},
  }};
  const std::string numbers = fmt::format("{}:{}", trim(implementer), trim(part));
  for (const auto& [known, name] : servers) {
    if (known == numbers) return fmt::format("{} {}", arm_prefix, name);
  }
  return fmt::format("{} {}", arm_prefix, numbers);
}

}  // namespace

Topology::Topology() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw Error("hwloc could not be started");
  handle_.reset(handle, hwloc_topology_destroy);
}

void Topology::load(const char* failure) {
  if (hwloc_topology_load(get()) != 0) throw Error(failure);
}

Topology Topology::discover(unsigned long flags) {
  Topology topology;
  // Without this, hwloc moves the thread from CPU to CPU to question each.
  hwloc_topology_set_flags(topology.get(), flags | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  topology.load("hwloc could not read this machine's topology");
  return topology;
}

Topology Topology::of_this_machine() { return discover(0); }

Topology Topology::of_whole_machine() { return discover(HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED); }

Topology Topology::from_xml(const std::string& xml) {
  constexpr const char* failure = "hwloc cannot read it as XML; write one with `lstopo FILE.xml`";
  Topology topology;
  if (hwloc_topology_set_xmlbuffer(topology.get(), xml.c_str(), static_cast<int>(xml.size() + 1)) !=
      0) {
    throw Error(failure);
  }
  topology.load(failure);
  return topology;
}

Topology Topology::from_synthetic(const std::string& description) {
  constexpr const char* failure =
      "it is neither a file nor a synthetic description such as \"pack:2 core:8 pu:2\"";
  Topology topology;
  if (hwloc_topology_set_synthetic(topology.get(), description.c_str()) != 0) throw Error(failure);
  topology.load(failure);
  return topology;
}

std::string Topology::to_xml() const {
  char* buffer = nullptr;
  int length = 0;
  if (hwloc_topology_export_xmlbuffer(get(), &buffer, &length, 0) != 0)
    throw Error("hwloc could not write the topology");
  std::string xml = buffer;
  hwloc_free_xmlbuffer(get(), buffer);
  return xml;
}

CpuSet Topology::cpus() const { return to_cpus(hwloc_topology_get_allowed_cpuset(get())); }

std::vector<int> Topology::numa_nodes(const CpuSet& cpus) const {
  const Bitmap nodes = to_bitmap({});
  hwloc_cpuset_to_nodeset(get(), to_bitmap(cpus).get(), nodes.get());
  return to_cpus(nodes.get());
}

int Topology::count(hwloc_obj_type_t type) const { return hwloc_get_nbobjs_by_type(get(), type); }

std::string Topology::summary() const {
  std::string text;
  for (const auto& [type, name] : {std::pair{HWLOC_OBJ_PACKAGE, "package"},
                                   {HWLOC_OBJ_NUMANODE, "NUMA node"},
                                   {HWLOC_OBJ_L3CACHE, "L3"},
                                   {HWLOC_OBJ_CORE, "core"},
                                   {HWLOC_OBJ_PU, "thread"}}) {
    if (count(type) > 0) text += (text.empty() ? "" : ", ") + counted(count(type), name);
  }
  return text;
}

std::optional<std::string> Topology::processor() const {
  hwloc_obj_t object = hwloc_get_obj_by_type(get(), HWLOC_OBJ_PU, 0);
  for (; object != nullptr; object = object->parent) {
    const char* const model = hwloc_obj_get_info_by_name(object, "CPUModel");
    if (model != nullptr) return std::string(trim(model));
    const char* const implementer = hwloc_obj_get_info_by_name(object, "CPUImplementer");
    const char* const part = hwloc_obj_get_info_by_name(object, "CPUPart");
    if (implementer != nullptr && part != nullptr) return name_of_arm(implementer, part);
  }
  return std::nullopt;
}

int Topology::cache_line_bytes() const {
  constexpr unsigned most = 4096;
  unsigned longest = 0;
  for (int depth = 0; depth < hwloc_topology_get_depth(get()); ++depth) {
    if (hwloc_obj_type_is_dcache(hwloc_get_depth_type(get(), depth)) == 0) continue;
    for (hwloc_obj_t at = hwloc_get_obj_by_depth(get(), depth, 0); at != nullptr;
         at = at->next_cousin)
      longest = std::max(longest, at->attr->cache.linesize);
  }
  if (longest == 0) return Level().cache_line_bytes;
  if (std::has_single_bit(longest) && longest <= most) return static_cast<int>(longest);
  throw Error(
      fmt::format("the topology has cache lines of {} bytes, which is no power of two up to {}",
                  longest, most));
}

Path Topology::path(const CpuSet& cpus, int rank) const {
  hwloc_obj_t object = hwloc_get_obj_covering_cpuset(get(), to_bitmap(cpus).get());
  if (object == nullptr) object = hwloc_get_root_obj(get());
  Path path(hwloc_topology_get_depth(get()), -1 - rank);
  // A branch that lacks a level counts, at that depth, as the object below.
  for (; object != nullptr; object = object->parent) {
    const int first_depth = object->parent == nullptr ? 0 : object->parent->depth + 1;
    std::fill(path.begin() + first_depth, path.begin() + object->depth + 1,
              static_cast<int>(object->gp_index));
  }
  return path;
}

std::vector<std::string> Topology::level_names() const {
  std::vector<std::string> names;
  for (int depth = 0; depth < hwloc_topology_get_depth(get()); ++depth) {
    hwloc_obj_t first = hwloc_get_obj_by_depth(get(), depth, 0);
    std::array<char, 32> name{};
    hwloc_obj_type_snprintf(name.data(), name.size(), first, 0);
    // hwloc hangs a NUMA node beside the tree, on a group if no other object has its CPUs.
    bool is_numa = false;
    for (hwloc_obj_t object = first; object != nullptr; object = object->next_cousin) {
      is_numa = is_numa || (object->type == HWLOC_OBJ_GROUP && object->memory_arity > 0);
    }
    names.emplace_back(is_numa ? "NUMANode" : name.data());
  }
  return names;
}

CpuSet Topology::binding() const {
  const Bitmap bitmap = to_bitmap({});
  if (hwloc_get_cpubind(get(), bitmap.get(), HWLOC_CPUBIND_THREAD) != 0) return cpus();
  hwloc_bitmap_and(bitmap.get(), bitmap.get(), hwloc_topology_get_allowed_cpuset(get()));
  return to_cpus(bitmap.get());
}

void Topology::bind(const CpuSet& cpus) const {
  hwloc_set_cpubind(get(), to_bitmap(cpus).get(), HWLOC_CPUBIND_THREAD);
}

Bitmap to_bitmap(const std::vector<int>& numbers) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const int number : numbers) hwloc_bitmap_set(bitmap.get(), static_cast<unsigned>(number));
  return bitmap;
}

CpuSet to_cpus(hwloc_const_bitmap_t bitmap) {
  CpuSet cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace barrier_bench::internal

#include "runtime/machine/topology.hpp"

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Oversubscription, IsWhenRanksCannotEachHaveACpu) {
  using Ranks = std::vector<int>;
  EXPECT_EQ(crowded_ranks({{0, 1}, {0}}), Ranks{});
  EXPECT_EQ(crowded_ranks({{0, 1}, {1, 2}, {0}}), Ranks{});
  EXPECT_EQ(crowded_ranks({{1, 2, 3}, {0}, {0}}), (Ranks{1, 2}));
  EXPECT_EQ(crowded_ranks({{0, 1}, {0, 1}, {0, 1}, {2}, {1}}), (Ranks{0, 1, 2, 4}));
}

TEST(Locality, NamesTheSmallestObjectThatTwoRanksShare) {
  const Topology topology = Topology::from_synthetic("pack:2 numa:2 l3:2 core:2 pu:2");
  const std::vector<CpuSet> bindings{{0}, {1}, {2}, {4}, {8}, {16}, {0, 1, 2, 3}};
  std::vector<Path> paths;
  paths.reserve(bindings.size());
  for (const CpuSet& cpus : bindings)
    paths.push_back(topology.path(cpus, static_cast<int>(paths.size())));
  const Locality locality = locality_of(paths, topology.level_names());
  std::vector<std::string> shared;
  for (int rank = 1; rank < std::ssize(bindings); ++rank)
    shared.push_back(locality[common_level(locality, 0, rank)].name);
  EXPECT_EQ(shared,
            (std::vector<std::string>{"Core", "L3", "NUMANode", "Package", "Machine", "L3"}));
}

TEST(Processors, OfArmAreNamedByTheirNumbers) {
  const auto name = [](const char* implementer, const char* part) {
    const Topology topology = Topology::from_synthetic("pack:1 core:2 pu:1");
    hwloc_obj_t package = hwloc_get_obj_by_type(topology.get(), HWLOC_OBJ_PACKAGE, 0);
    hwloc_obj_add_info(package, "CPUImplementer", implementer);
    hwloc_obj_add_info(package, "CPUPart", part);
    return topology.processor();
  };
  EXPECT_EQ(name("0x41", "0xd4f"), "aarch64 Neoverse V2");
  EXPECT_EQ(name("0x46", "0x001"), "aarch64 A64FX");
  EXPECT_EQ(name("0x51", "0x001"), "aarch64 0x51:0x001");
}

}  // namespace
}  // namespace barrier_bench::internal

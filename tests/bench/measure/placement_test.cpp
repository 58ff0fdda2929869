#include "measure/placement.hpp"

#include "measure/topology_source.hpp"
#include "support.hpp"

namespace barrier_bench {
namespace {

Topology two_packages() { return load_topology("pack:2 l3:2 core:2 pu:2"); }

void add_kind(const Topology& topology, int first, int last, int efficiency, const char* type) {
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  hwloc_bitmap_set_range(cpus, first, last);
  std::string name = "CoreType";
  std::string value = type == nullptr ? "" : type;
  hwloc_info_s info{name.data(), value.data()};
  hwloc_cpukinds_register(topology.get(), cpus, efficiency, type == nullptr ? 0 : 1, &info, 0);
  hwloc_bitmap_free(cpus);
}

TEST(Placement, OrdersCpusAsItsNameSays) {
  const Topology topology = two_packages();
  const auto order = [&](Placement placement) {
    return format_cpus(cpu_order(topology, topology.cpus(), placement));
  };
  EXPECT_EQ(order(Placement::compact), "0,2,4,6,8,10,12,14,1,3,5,7,9,11,13,15");
  EXPECT_EQ(order(Placement::spread), "0,8,4,12,2,10,6,14,1,9,5,13,3,11,7,15");
  EXPECT_EQ(order(Placement::smt), "0-15");
}

TEST(Placement, GoesByTheTopologyAndNotByCpuNumbers) {
  const Topology topology = load_topology("pack:2 core:2 pu:1(indexes=0,2,1,3)");
  EXPECT_EQ(cpu_order(topology, topology.cpus(), Placement::compact), (std::vector{0, 2, 1, 3}));
}

TEST(Placement, StaysInsideTheGivenCpus) {
  const Topology topology = two_packages();
  EXPECT_EQ(cpu_order(topology, {1, 2, 3, 9}, Placement::spread), (std::vector{1, 9, 2, 3}));
  EXPECT_TRUE(refuses([&] { usable_cpus(topology, {1, 2, 3}, "2-4", {}); }, "choose from 1-3"));
}

TEST(CoreKinds, AreToldApartAndTheirMixingIsNoticed) {
  const Topology topology = two_packages();
  EXPECT_EQ(usable_cpus(topology, topology.cpus(), {}, "performance").size(), 16);
  EXPECT_TRUE(refuses([&] { usable_cpus(topology, topology.cpus(), {}, "efficiency"); }, "none"));

  add_kind(topology, 0, 11, 1, nullptr);
  add_kind(topology, 12, 15, 0, nullptr);
  EXPECT_EQ(format_cpus(usable_cpus(topology, topology.cpus(), {}, "efficiency")), "12-15");
  EXPECT_EQ(format_cpus(usable_cpus(topology, topology.cpus(), "8-13", "performance")), "8-11");
  EXPECT_TRUE(mixes_core_kinds(topology, {0, 12}));
  EXPECT_FALSE(mixes_core_kinds(topology, {13, 12}));
}

TEST(CoreKinds, ThatOnlyBoostDifferentlyAreAllPerformanceCores) {
  const Topology topology = two_packages();
  add_kind(topology, 0, 3, 1, "IntelCore");
  add_kind(topology, 4, 15, 0, "IntelCore");
  EXPECT_FALSE(mixes_core_kinds(topology, topology.cpus()));
}

TEST(Oversubscription, IsWhenRanksCannotEachHaveACpu) {
  EXPECT_FALSE(oversubscribed({{0, 1}, {0}}));
  EXPECT_FALSE(oversubscribed({{0, 1}, {1, 2}, {0}}));
  EXPECT_TRUE(oversubscribed({{0}, {0}, {1, 2, 3}}));
  EXPECT_TRUE(oversubscribed({{0, 1}, {0, 1}, {0, 1}}));
}

TEST(Locality, NamesTheSmallestObjectThatTwoRanksShare) {
  const Topology topology = load_topology("pack:2 numa:2 l3:2 core:2 pu:2");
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

}  // namespace
}  // namespace barrier_bench

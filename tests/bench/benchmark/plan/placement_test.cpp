#include "benchmark/plan/placement.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "benchmark/cli/topology_source.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

Topology two_packages() { return load_topology("pack:2 l3:2 core:2 pu:2"); }

TEST(Placement, OrdersCpusAsItsNameSays) {
  const Topology topology = two_packages();
  const auto order = [&](Placement placement) {
    return format_cpus(cpus_for(topology, topology.cpus(), placement, 16));
  };
  EXPECT_EQ(order(Placement::compact), "0,2,4,6,8,10,12,14,1,3,5,7,9,11,13,15");
  EXPECT_EQ(order(Placement::spread), "0,8,4,12,2,10,6,14,1,9,5,13,3,11,7,15");
  EXPECT_EQ(order(Placement::smt), "0-15");
}

TEST(Placement, GoesByTheTopologyAndNotByCpuNumbers) {
  const Topology topology = load_topology("pack:2 core:2 pu:1(indexes=0,2,1,3)");
  EXPECT_EQ(cpus_for(topology, topology.cpus(), Placement::compact, 6),
            (std::vector{0, 2, 1, 3, 0, 2}));
}

TEST(Placement, StaysInsideTheGivenCpus) {
  const Topology topology = two_packages();
  EXPECT_EQ(cpus_for(topology, {1, 2, 3, 9}, Placement::spread, 4), (std::vector{1, 9, 2, 3}));
  EXPECT_TRUE(
      refuses([&] { usable_cpus(topology, {1, 2, 3}, {CpuSet{2, 3, 4}}); }, "choose from 1-3"));
}

TEST(Spread, GivesTheOddRankToThePackageThatHasAnEmptyCache) {
  const Topology topology = load_topology("pack:2 l3:4 core:4 pu:1");
  // One cache of the first package may be used, and a core of each in the second.
  EXPECT_EQ(cpus_for(topology, {0, 1, 2, 3, 16, 20, 24, 28}, Placement::spread, 5),
            (std::vector{0, 16, 20, 1, 24}));
}

TEST(Spread, GivesSecondThreadsToThePackageWithFewerRanks) {
  const Topology topology = load_topology("pack:2 core:4 pu:2");
  EXPECT_EQ(cpus_for(topology, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, Placement::spread, 8),
            (std::vector{0, 8, 2, 10, 4, 6, 9, 11}));
}

TEST(Spread, LeavesNoObjectTwoRanksAheadOfASiblingThatHasAFreeCore) {
  const Topology topology = load_topology("pack:3 numa:2 l3:2 core:3 pu:1");
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    CpuSet usable = topology.cpus();
    std::erase_if(usable, [&](int cpu) { return cpu > 0 && random() % 3 == 0; });
    const auto count = static_cast<int>(1 + random() % usable.size());
    const std::vector<int> cpus = cpus_for(topology, usable, Placement::spread, count);
    for (const auto& [size, parent] : {std::pair{12, 36}, {6, 12}, {3, 6}}) {
      std::map<int, int> used;
      for (const int cpu : cpus) ++used[cpu / size];
      for (const int cpu : usable) {
        if (std::ranges::count(cpus, cpu) > 0) continue;
        for (const int taken : cpus)
          ASSERT_TRUE(taken / parent != cpu / parent || used[taken / size] <= used[cpu / size] + 1);
      }
    }
  }
}

TEST(InsideMasks, RanksGetCoresOfTheirOwnThenThreadsAndOnlyThenShare) {
  const auto pinned = [](const std::vector<CpuSet>& masks) {
    return cpus_inside(two_packages(), masks, masks);
  };
  const CpuSet first{0, 1, 2, 3};
  const CpuSet second{8, 9, 10, 11};
  EXPECT_EQ(pinned({first, second, first, second}), (std::vector{0, 8, 2, 10}));
  EXPECT_EQ(pinned(std::vector(6, first)), (std::vector{0, 2, 1, 3, 0, 1}));
  EXPECT_EQ(pinned({first, {0, 1}}), (std::vector{2, 0}));
  const std::vector<int> moved = pinned({{0, 2}, {2, 4}, {0, 2}});
  EXPECT_TRUE(moved == (std::vector{0, 4, 2}) || moved == (std::vector{2, 4, 0}));
}

TEST(InsideMasks, RanksStayOnTheNodeWhereTheyStartedWhileItHasRoom) {
  const CpuSet mask{0, 2, 4, 6};
  EXPECT_EQ(cpus_inside(two_packages(), {mask, mask, mask}, {{4, 6}, {4, 6}, {4, 6}}),
            (std::vector{4, 6, 0}));
}

}  // namespace
}  // namespace barrier_bench::internal

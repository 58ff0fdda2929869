#include "benchmark/launch/home.hpp"

#include "benchmark/cli/topology_source.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

std::string home(Placement placement, int rank, const CpuFilter& filter = {},
                 const CpuSet& mask = {0, 1, 2, 3, 4, 5, 6, 7}) {
  return format_cpus(
      home_cpus(load_topology("pack:2 numa:2 core:2 pu:1"), mask, filter, placement, rank));
}

TEST(Home, IsTheNumaNodeOfTheCpuThatARankWillGet) {
  EXPECT_EQ(home(Placement::spread, 1), "4-5");
  EXPECT_EQ(home(Placement::automatic, 2), "2-3");
  EXPECT_EQ(home(Placement::compact, 1, {CpuSet{3, 6}}, {0}), "6");
}

TEST(Home, StaysInsideTheLaunchersMask) {
  EXPECT_EQ(home(Placement::automatic, 4, {}, {5, 6, 7}), "6-7");
  EXPECT_EQ(home(Placement::launcher, 1), "0-7");
  EXPECT_EQ(home(Placement::compact, 1, {CpuSet{99}}), "0-7");
}

TEST(AStatedTopology, DescribesAMachineIfItGroupsItsCpusAlike) {
  const auto fits = [](const std::string& stated) {
    return describes(load_topology(stated), load_topology("pack:2 l3:1 core:2 pu:1"));
  };
  EXPECT_TRUE(fits("pack:2 core:2 pu:1"));
  for (const char* const stated : {"pack:1 core:4 pu:1", "pack:1 core:2 pu:1", "pack:3 core:2 pu:1",
                                   "pack:2 core:2 pu:1(indexes=0,2,1,3)"})
    EXPECT_FALSE(fits(stated)) << stated;
}

}  // namespace
}  // namespace barrier_bench::internal

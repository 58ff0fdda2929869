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

}  // namespace
}  // namespace barrier_bench::internal

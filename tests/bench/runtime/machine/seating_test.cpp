#include "runtime/machine/seating.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Seating, OfSomeRanksKeepsWhatTheyShareAndTheirPlacesAmongAll) {
  const Topology topology = Topology::from_synthetic("pack:2 core:2 pu:1");
  const Seating team = pinned_to(&topology, {0, 2, 1, 3}).among({3, 1, 2});
  EXPECT_EQ(std::tuple(team.cpus, team.member(1), team.member(0), team.seats[0].place_in_node),
            std::tuple(std::vector{3, 2, 1}, 1, std::optional<int>(), 3));
  EXPECT_EQ(team.locality[common_level(team.locality, 0, 1)].name, "Package");
  EXPECT_EQ(team.locality[common_level(team.locality, 0, 2)].name, "Machine");
}

TEST(Seating, IsOversubscribedFromTheFirstRankThatGetsNoCpuOfItsOwn) {
  const Seating all = pinned_to(nullptr, {0, 1, 0, 2});
  EXPECT_FALSE(all.among({0, 1}).oversubscribed);
  EXPECT_TRUE(all.among({0, 1, 2}).oversubscribed);
}

/// The kernel's files for "pack:2 l3:2 core:2 pu:2", where a core's second thread is 8 further on.
std::string made_up_sysfs() {
  const std::string root = testing::TempDir() + fmt::format("sysfs-{}", getpid());
  const auto write = [&](const std::string& file, int cpu, int cores) {
    const int first = cpu % 8 / cores * cores;
    std::filesystem::create_directories(std::filesystem::path(root + file).parent_path());
    std::ofstream(root + file) << fmt::format("{}-{},{}-{}\n", first, first + cores - 1, first + 8,
                                              first + 7 + cores);
  };
  for (int cpu = 0; cpu < 16; ++cpu) {
    write(fmt::format("/cpu/cpu{}/topology/core_siblings_list", cpu), cpu, 4);
    write(fmt::format("/cpu/cpu{}/cache/index3/shared_cpu_list", cpu), cpu, 2);
    write(fmt::format("/cpu/cpu{}/cache/index2/shared_cpu_list", cpu), cpu, 1);
    write(fmt::format("/cpu/cpu{}/topology/thread_siblings_list", cpu), cpu, 1);
    write(fmt::format("/node/node{}/cpulist", cpu % 8 / 4), cpu, 4);
  }
  return root;
}

TEST(Position, FromTheKernelsFilesNamesTheSmallestPartThatTwoRanksShare) {
  const std::string root = made_up_sysfs();
  const std::vector<CpuSet> bindings{{0}, {8}, {1}, {2}, {4}, {0, 1, 8, 9}, {0, 1, 2, 3, 4}};
  std::vector<Path> paths;
  Names levels;
  for (const CpuSet& cpus : bindings) {
    const Position position =
        Position::from_kernel(cpus, cpus[0] % 8 / 4, static_cast<int>(paths.size()), root);
    paths.push_back(position.path);
    levels = position.level_names;
  }
  std::filesystem::remove_all(root);
  const Locality locality = locality_of(paths, levels);
  Names shared;
  for (int rank = 1; rank < std::ssize(bindings); ++rank)
    shared.push_back(locality[common_level(locality, 0, rank)].name);
  EXPECT_EQ(shared, (Names{"Core", "L3", "NUMANode", "Machine", "L3", "Machine"}));
}

}  // namespace
}  // namespace barrier_bench::internal

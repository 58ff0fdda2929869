#include "runtime/machine/seating.hpp"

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

}  // namespace
}  // namespace barrier_bench::internal

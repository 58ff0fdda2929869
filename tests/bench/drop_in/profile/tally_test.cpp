#include "drop_in/profile/tally.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "drop_in/profile/profile.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

using ByRank = std::map<int, double>;

Tally tally_of(const StaysByRank& stays, bool one_clock = true) {
  Tally tally;
  tally.add(stays, one_clock);
  return tally;
}

TEST(Tally, OnOneClockImbalanceLastsUntilTheLastEntry) {
  Tally tally = tally_of({{2, {{0, 1010, 1}}}, {5, {{1000, 1030, 1}}}, {7, {{400, 1020, 1}}}});
  EXPECT_EQ(tally.times[1].imbalance_ns, 1000 + 600);
  EXPECT_EQ(tally.times[1].barrier_ns, 10 + 30 + 20);
  EXPECT_EQ(tally.times[1].lateness_ns, (ByRank{{5, 1600}}));
  EXPECT_EQ(tally.counts[{1}].last_arrivals, (ByRank{{5, 1}}));
}

TEST(Tally, WithoutOneClockTheShortestStayIsTheBarriersTime) {
  // The second pair claims one clock, but one rank leaves before the other enters.
  for (const auto& [offset, one_clock] : {std::pair{0, false}, {1'000'000, true}}) {
    Tally tally = tally_of({{0, {{offset, offset + 1010, 1}}}, {1, {{1000, 1030, 1}}}}, one_clock);
    EXPECT_EQ(tally.times[1].imbalance_ns, 980);
    EXPECT_EQ(tally.times[1].barrier_ns, 2 * 30);
    EXPECT_EQ(tally.counts[{1}].last_arrivals, (ByRank{{1, 1}}));
  }
}

TEST(Tally, ARankIsLastOnlyIfItIsLateByMoreThanTheBarriersOwnTime) {
  for (const int late_ns : {99, 101}) {
    Tally tally = tally_of({{0, {{0, late_ns + 100, 1}}}, {1, {{late_ns, late_ns + 100, 1}}}});
    EXPECT_EQ(tally.counts[{1}].last_arrivals.size(), late_ns > 100 ? 1 : 0);
  }
}

/// Rank 1 is late from site 2, and the others wait at sites 1 and 3.
Profile profile_with_names(const std::map<SiteId, std::string>& names) {
  const Tally part = tally_of({{0, {{0, 910, 1}}}, {1, {{900, 910, 2}}}, {2, {{600, 910, 3}}}});
  Tally twice;
  for (int turn = 0; turn < 2; ++turn) twice.add(part);
  Profile profile{.ranks = 3, .wall_ns = 4000};
  profile.fill(twice, names, {{1}, {2}, {3}});
  return profile;
}

TEST(Profile, SitesOfOneNameCountAnEpisodeOnceAndAverageOverTheirRanks) {
  const Profile profile = profile_with_names({{1, "waits"}, {2, "late"}, {3, "waits"}});
  ASSERT_EQ(profile.sites.size(), 2);
  const Profile::Site& waits = profile.sites.front();
  EXPECT_EQ(std::tuple(waits.where, waits.ranks, waits.counts.calls), std::tuple("waits", 2, 2));
  EXPECT_EQ(waits.times.imbalance_ns, 2 * (900 + 300) / 2);
  EXPECT_EQ(waits.times.barrier_ns, 2 * 10);
  EXPECT_EQ(waits.counts.last_arrivals, (ByRank{{1, 2}}));
  EXPECT_EQ(profile.sites.back().times.imbalance_ns, 0);
  EXPECT_EQ(profile.calls, 2);
}

bool says(const Profile& profile, std::string_view words) {
  return std::ranges::any_of(profile.summary(),
                             [&](auto& line) { return line.find(words) != std::string::npos; });
}

TEST(Profile, TheDropInIsNotWorthItBelowOnePercent) {
  Profile profile = profile_with_names({{1, "a"}, {2, "a"}, {3, "a"}});
  EXPECT_TRUE(says(profile, "barriers took 20% of the run"));
  EXPECT_TRUE(says(profile, "98% of that is imbalance"));
  EXPECT_TRUE(says(profile, "own time, 0.50% of the run"));
  EXPECT_TRUE(says(profile, "not worth it"));
  profile.wall_ns = 1900;
  EXPECT_FALSE(says(profile, "not worth it"));
}

TEST(Profile, TheRankToBlameCostsMostAndNeedNotBeLastMostOften) {
  const Tally tally = tally_of(
      {{0, {{50, 51, 1}, {50, 51, 1}, {0, 901, 1}}}, {1, {{0, 51, 1}, {0, 51, 1}, {900, 901, 1}}}});
  Profile profile{.ranks = 2, .wall_ns = 4000};
  profile.fill(tally, {{1, "a\x1b[2J"}}, {{1}, {1}});
  EXPECT_TRUE(says(profile, "in a [2J; rank 1 caused 90% of it, and came last in 1 of 3 calls"));
}

}  // namespace
}  // namespace barrier_bench::internal::drop_in

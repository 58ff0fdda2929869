#include "drop_in/profile/tally.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "drop_in/profile/profile.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

using ByRank = std::map<int, double>;
using CallsByRank = std::map<int, std::vector<Call>>;

constexpr Origin at(SiteId site, Handling handling = Handling::not_asked) {
  return origin_of(site, handling);
}

Tally tally_of(const CallsByRank& calls, bool one_clock = true) {
  Tally tally;
  std::vector<RankCalls> columns;
  for (const auto& [rank, own] : calls) {
    columns.push_back({rank, own});
    for (const Call& call : own) {
      if (call.origin != unrecorded) tally.sites[site_of(call.origin)].callers.insert(rank);
    }
  }
  tally.add(columns, one_clock);
  return tally;
}

TEST(Tally, OnOneClockImbalanceLastsUntilTheLastEntry) {
  Tally tally =
      tally_of({{2, {{0, 1010, at(1)}}}, {5, {{1000, 1030, at(1)}}}, {7, {{400, 1020, at(1)}}}});
  EXPECT_EQ(tally.times[at(1)].imbalance_ns, 1000 + 600);
  EXPECT_EQ(tally.times[at(1)].barrier_ns, 10 + 30 + 20);
  EXPECT_EQ(tally.times[at(1)].own.quantile(0.5), 20);
  EXPECT_EQ(tally.times[at(1)].lateness.at(5).ns, 1600);
  EXPECT_EQ(tally.counts[{at(1)}].last_arrivals, (ByRank{{5, 1}}));
}

TEST(Tally, WithoutOneClockTheShortestCallIsTheBarriersTime) {
  // The second pair claims one clock, but one rank leaves before the other enters.
  for (const auto& [offset, one_clock] : {std::pair{0, false}, {1'000'000, true}}) {
    Tally tally =
        tally_of({{0, {{offset, offset + 1010, at(1)}}}, {1, {{1000, 1030, at(1)}}}}, one_clock);
    EXPECT_EQ(tally.times[at(1)].imbalance_ns, 980);
    EXPECT_EQ(tally.times[at(1)].barrier_ns, 2 * 30);
    EXPECT_EQ(tally.counts[{at(1)}].last_arrivals, (ByRank{{1, 1}}));
  }
}

TEST(Tally, ARankIsLastOnlyIfItIsLateByMoreThanTheBarriersOwnTime) {
  for (const int late_ns : {99, 101}) {
    Tally tally =
        tally_of({{0, {{0, late_ns + 100, at(1)}}}, {1, {{late_ns, late_ns + 100, at(1)}}}});
    EXPECT_EQ(tally.counts[{at(1)}].last_arrivals.size(), late_ns > 100 ? 1 : 0);
  }
}

TEST(Tally, AnUnrecordedRankAddsNoTimeButStillKeepsOthersWaiting) {
  Tally tally = tally_of({{0, {{0, 1010, at(1)}, {2000, 3000, unrecorded}}},
                          {1, {{1000, 1030, unrecorded}, {2000, 3000, unrecorded}}}});
  ASSERT_EQ(tally.times.size(), 1);
  EXPECT_EQ(tally.times[at(1)].imbalance_ns + tally.times[at(1)].barrier_ns, 1010);
  EXPECT_EQ(tally.counts[{at(1)}].calls, 1);
}

TEST(Profile, SitesOfOneNameCountAnEpisodeOnceAndAverageOverTheirRanks) {
  const Tally part =
      tally_of({{0, {{0, 910, at(1)}}}, {1, {{900, 910, at(2)}}}, {2, {{600, 910, at(3)}}}});
  Tally twice;
  for (int turn = 0; turn < 2; ++turn) twice.add(part);
  Profile profile{.ranks = 3};
  profile.fill(twice, {{1, "waits"}, {2, "late"}, {3, "waits"}});
  ASSERT_EQ(profile.sites.size(), 2);
  const Profile::Site& waits = profile.sites.front();
  EXPECT_EQ(std::tuple(waits.where, waits.ranks, waits.counts.calls), std::tuple("waits", 2, 2));
  EXPECT_EQ(waits.times.imbalance_ns, 2 * (900 + 300) / 2);
  EXPECT_EQ(waits.times.barrier_ns, 2 * 10);
  EXPECT_EQ(waits.counts.last_arrivals, (ByRank{{1, 2}}));
  EXPECT_EQ(profile.sites.back().times.imbalance_ns, 0);
  EXPECT_EQ(profile.whole().calls(), 2);
}

/// A run of two ranks, episode by episode.
struct MadeUpRun {
  void add(int count, std::int64_t own_ns, std::int64_t late_ns = 0, int late_rank = 1,
           Origin origin = at(1)) {
    for (; count > 0; --count) {
      for (const int rank : {0, 1})
        calls[rank].push_back({rank == late_rank ? late_ns : 0, late_ns + own_ns, origin});
    }
  }

  [[nodiscard]] Profile profile(double wall_ns, const char* algorithm = "mpi-barrier") const {
    Tally tally = tally_of(calls);
    tally.run.wall_ns = wall_ns;
    Profile made{.algorithm = algorithm, .ranks = 2};
    made.fill(tally, {{1, "a\x1b[2J"}, {2, "b"}});
    return made;
  }

  CallsByRank calls;
};

bool says(const Profile& profile, std::string_view words) {
  const auto has_them = [&](const std::string& line) { return line.find(words) != line.npos; };
  return std::ranges::any_of(profile.findings(), has_them) || has_them(profile.advice());
}

TEST(Profile, TheDropInIsWorthItIfItSavesAHundredthAndItsOwnCost) {
  MadeUpRun run;
  run.add(12'000, 1150);
  EXPECT_NEAR(run.profile(1e9).whole().saving_ns, 12e6, 0.5e6);
  EXPECT_TRUE(says(run.profile(0.8e9), "try the drop-in"));
  EXPECT_TRUE(says(run.profile(1.2e9), "not worth it"));
}

TEST(Profile, AFewPreemptedCallsChangeNeitherTheSavingNorTheAdvice) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    MadeUpRun run;
    run.add(50 + static_cast<int>(random() % 3000), 800);
    const double saving_ns = run.profile(1e9).whole().saving_ns;
    // Also at a site that has no other calls.
    for (int stop = 0; stop < 3; ++stop) run.add(1, 50'000'000, 0, 1, at(1 + random() % 2));
    const Profile disturbed = run.profile(1e9);
    EXPECT_NEAR(disturbed.whole().saving_ns, saving_ns, 0.1 * saving_ns);
    EXPECT_TRUE(says(disturbed, "not worth it"));
    EXPECT_TRUE(says(disturbed, "as when a rank loses its CPU"));
    EXPECT_TRUE(says(disturbed, "and the longest is 50.0 ms"));
  }
}

TEST(Profile, BarriersThatTheLibraryWouldKeepSaveNothing) {
  MadeUpRun run;
  run.add(100'000, 2000, 0, 1, at(1, Handling::intercommunicator));
  run.add(8, 2000, 0, 1, at(1, Handling::too_early));
  EXPECT_EQ(run.profile(1e9).whole().saving_ns, 0);
  EXPECT_TRUE(says(run.profile(1e9, "tuned"),
                   "replaced 0 of 100008 barriers; the library kept 8 "
                   "before a set-up would pay, 100000 on intercomm"));
  EXPECT_TRUE(says(run.profile(1e9, "tuned"), "it replaced too few"));
}

TEST(Profile, TheRankToBlameCostsMostAndNeedNotBeLastMostOften) {
  MadeUpRun run;
  run.add(20, 1, 50, 0);
  run.add(10, 1, 900, 1);
  EXPECT_TRUE(
      says(run.profile(1e5), "in a [2J; rank 1 caused 90% of it, and came last in 10 of 30 calls"));
}

TEST(Profile, AFewCallsAreNoGroundForBlame) {
  MadeUpRun run;
  run.add(1, 100, 50'000'000);
  EXPECT_TRUE(says(run.profile(1e9), "too few calls to blame"));
  run.add(1000, 100, 500);
  run.add(2, 100, 50'000'000);
  EXPECT_TRUE(says(run.profile(1e9), "too few calls to blame"));
}

}  // namespace
}  // namespace barrier_bench::internal::drop_in

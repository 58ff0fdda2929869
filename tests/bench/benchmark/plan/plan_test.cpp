#include "bench/benchmark/made_up.hpp"

namespace barrier_bench::internal {
namespace {

std::vector<int> counts(const std::string& list, int available = 12) {
  return request_for("--ranks " + list).axes.rank_counts(1, available, available, "why");
}

TEST(RankCounts, TakeListsRangesAndPowersOfTwo) {
  EXPECT_EQ(counts("1,pow2,11..12"), (std::vector{1, 2, 4, 8, 11, 12}));
  EXPECT_EQ(counts("2-4,all"), (std::vector{2, 3, 4, 12}));
  EXPECT_EQ(counts("pow2,all", 6), (std::vector{2, 4, 6}));
  EXPECT_EQ(counts("pow2,all", 4), (std::vector{2, 4}));
  EXPECT_EQ(counts("pow2", 1), std::vector<int>{});
  EXPECT_EQ(counts("pow2", 4), (std::vector{2, 4}));
  for (const char* const list : {"0..2", "12..13", "3..2", "-1"})
    EXPECT_THROW(counts(list), Error) << list;
}

TEST(Plan, AddsTheBaselineAndNumbersRepeats) {
  EXPECT_EQ(names_of(plan_for("-a counter,counter --pattern late").cases),
            (std::vector<std::string>{"counter/shm/ranks:2/compact/spin/late",
                                      "counter/shm/ranks:2/compact/spin/late#2",
                                      "mpi-barrier/mpi/ranks:2/compact/library/late"}));
}

TEST(Plan, GivesEachGroupItsOwnBaselineAndKnowsItByItsResolvedParameters) {
  std::vector<std::size_t> baselines;
  for (const Case& each :
       plan_for("-a tree:radix=3,tree:radix=2 --ranks 1,2 --baseline tree/mpi").cases)
    baselines.push_back(each.baseline.value());
  EXPECT_EQ(baselines, (std::vector<std::size_t>{3, 3, 3, 3, 7, 7, 7, 7}));
}

TEST(Plan, YieldsAndTakesFewerRoundsWhereRanksShareACpu) {
  const Plan plan = plan_for("-a counter --baseline counter --ranks 2,3", {0, 1, 0});
  EXPECT_EQ(std::tuple(plan.cases[0].wait, plan.cases[1].wait, plan.rounds),
            std::tuple(Wait::spin, Wait::yield, 10));
  EXPECT_EQ(plan_for("-a counter --ranks 2", {0, 1, 0}).rounds, 100);
}

TEST(Plan, LeavesRoomForTenTimesAPatternsDuration) {
  EXPECT_NO_THROW(
      plan_for("-a counter --pattern late:delay=3s,work:bytes=1000000000 --timeout 30s"));
  EXPECT_TRUE(refuses([] { plan_for("-a counter --pattern late:delay=4s"); }, "use 40s or more"));
}

TEST(Plan, RunsAnAlgorithmOverTheTransportThatItNames) {
  EXPECT_EQ(names_of(plan_for("-a tree:radix=2,3/shm,mcs -t mpi --baseline mcs/mpi").cases),
            (std::vector<std::string>{"tree:radix=2/shm/ranks:2/compact/spin/back-to-back",
                                      "tree:radix=3/shm/ranks:2/compact/spin/back-to-back",
                                      "mcs/mpi/ranks:2/compact/spin/back-to-back"}));
}

TEST(Teams, ShareTheRanksInOrderAndShowInTheNameIfSeveral) {
  const Plan plan = plan_for("-a counter --baseline counter --teams 1,2", {0, 1, 2, 130, 4});
  EXPECT_EQ(names_of(plan.cases),
            (std::vector<std::string>{"counter/shm/ranks:5/compact/spin/back-to-back",
                                      "counter/shm/ranks:2/teams:2/compact/spin/back-to-back"}));
  const TeamSet& two = plan.team_sets[1];
  EXPECT_EQ(two.team_of(2)->ranks, (std::vector{2, 3}));
  EXPECT_EQ(two.team_of(4), nullptr);
  EXPECT_EQ(two.farthest, (std::vector{2, 3}));
  EXPECT_EQ(plan_for("-a counter --teams 2 --ranks pow2", first_ranks(9)).team_sets.back().size(),
            8);
}

TEST(Teams, ThatShareCpusWithEachOtherAreOversubscribed) {
  const Plan plan = plan_for("-a counter --teams 2", {0, 1, 0, 1});
  EXPECT_TRUE(plan.team_sets[0].teams[1].oversubscribed);
  EXPECT_EQ(plan.cases[0].wait, Wait::yield);
}

TEST(CoreToCore, GoesToTheMostDistantRankIfEachHasACpuOfItsOwn) {
  const Plan plan = plan_for("-a counter --ranks 1,4,5", {0, 1, 130, 2, 2});
  EXPECT_EQ(plan.team_sets[1].farthest, (std::vector{0, 2}));
  EXPECT_TRUE(plan.team_sets[0].farthest.empty() && plan.team_sets[2].farthest.empty());
}

}  // namespace
}  // namespace barrier_bench::internal

#include "benchmark/measure/checks.hpp"

#include "bench/benchmark/made_up.hpp"
#include "benchmark/measure/wrap_points.hpp"

namespace barrier_bench::internal {
namespace {

using enum Order::Kind;

auto verify_with(std::optional<std::int64_t> episodes) {
  return [episodes](const Case& planned) { return thorough(planned, episodes); };
}

/// Of the first stage, which is the first build.
Counts late_portions(const FakeDirector& director) {
  Counts found;
  for (const Order& order : director.orders) {
    if (order.round == 1) found.push_back(order.count);
  }
  return found;
}

TEST(Checks, OfAFastBarrierRunAllTheirEpisodesInPortionsThatDouble) {
  FakeDirector director(alone);
  check_cases(director, before_timing);
  EXPECT_EQ(late_portions(director), (Counts{2, 4}));
  EXPECT_EQ(director.counts(check_random),
            (Counts{2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 3618}));
  std::int64_t episodes = 0;
  for (const Order& order : director.orders) episodes += order.count;
  EXPECT_EQ(director.log.cases[0].checked_episodes, episodes);
  EXPECT_EQ(director.log.cases[0].status, Status::ok);
}

TEST(Checks, BeforeTimingEndOnceTheirBudgetAndMinimumHavePassed) {
  FakeDirector director(alone, first_ranks(64));
  director.episode_ns = [](const Order& order) { return order.kind == check_late ? 20e6 : 0.5e6; };
  check_cases(director, before_timing);
  // Portions grow until one takes 50 ms, or a quarter of the budget.
  EXPECT_EQ(late_portions(director), (Counts{2, 4, 4, 4, 4, 4, 4}));
  EXPECT_EQ(director.counts(check_random), (Counts{2, 4, 8, 8, 8, 8, 8, 2}));
}

TEST(Checks, BeforeTimingHaveAMinimumHoweverSlowTheMachine) {
  FakeDirector director(alone, first_ranks(64));
  director.episode_ns = [](const Order&) { return 1e9; };
  check_cases(director, before_timing);
  // Late, random, tight, on new words, and the two with signals.
  EXPECT_EQ(director.log.cases[0].checked_episodes, 16 + 48 + 2 + 4 + 2 + 2);
}

TEST(Checks, OfVerifyMakeEveryRankLateOnceHoweverLongThatTakes) {
  FakeDirector director(alone, first_ranks(7));
  director.episode_ns = [](const Order&) { return 1e9; };
  check_cases(director, verify_with(5));
  std::vector<int> late;
  for (const Order& order : director.orders) {
    for (int turn = 0; order.round == 1 && turn < order.count; ++turn)
      late.push_back(static_cast<int>(order.start_age) + turn);
  }
  EXPECT_EQ(late, first_ranks(7));
  EXPECT_EQ(director.counts(check_random), (Counts{2, 2, 1}));
}

TEST(Checks, OfVerifyLastHalfASecondUnlessTheirEpisodesAreGiven) {
  FakeDirector director(alone);
  director.episode_ns = [](const Order&) { return 5e6; };
  check_cases(director, verify_with(std::nullopt));
  EXPECT_EQ(director.counts(check_random), (Counts{2, 4, 8, 16, 16, 16, 16, 16, 16}));
}

TEST(Checks, KeepTheirPortionsWellUnderTheTimeout) {
  FakeDirector director(alone + " --timeout 200ms");
  director.episode_ns = [](const Order&) { return 1e6; };
  check_cases(director, verify_with(100));
  EXPECT_EQ(std::ranges::max(director.counts(check_random)), 16);
}

TEST(Checks, EndACaseAtItsFirstFaultAndGoOnWithTheNext) {
  FakeDirector director("-a counter,sense-reversal,pthread --baseline counter");
  director.log.cases[1].rule_out(Status::skipped, "why");
  director.fault = [](const Order& order) {
    return order.subject == 0 && order.count == 8 ? "too early" : "";
  };
  check_cases(director, before_timing);
  const std::vector<CaseLog>& cases = director.log.cases;
  EXPECT_EQ(
      std::tuple(cases[0].status, cases[0].reason, cases[0].checked_episodes),
      std::tuple(Status::wrong,
                 "the processes check fails at 2 ranks, with random delays: too early", 6 + 6));
  EXPECT_EQ(std::tuple(cases[1].status, cases[1].checked_episodes), std::tuple(Status::skipped, 0));
  EXPECT_EQ(cases[2].status, Status::ok);
}

TEST(Checks, TakeALongSleepForALostWakeUpOnlyIfItRecursAndShortOnesAreQuick) {
  const auto status = [](const std::function<double(const Order&)>& episode_ns) {
    FakeDirector director(alone + " --wait sleep");
    director.episode_ns = episode_ns;
    check_cases(director, before_timing);
    return director.log.cases[0].status;
  };
  EXPECT_EQ(status([](const Order& order) { return order.with_long_sleeps ? 200e6 : 1e6; }),
            Status::wrong);
  EXPECT_EQ(status([](const Order&) { return 200e6; }), Status::ok);
  int tries = 0;
  EXPECT_EQ(status([&](const Order& order) {
              return order.with_long_sleeps && ++tries < 4 ? 200e6 : 1e6;
            }),
            Status::ok);
}

TEST(Checks, HaveARankLateAtEachWrapOfANarrowCountAndAnotherAtTheNext) {
  for (const int ranks : {2, 5, 512}) {
    for (const std::int64_t step : {1, ranks}) {
      const auto late_at = [&](std::int64_t count) {
        return late_members_at_wraps((count - 1) / step, 1, ranks).at(0);
      };
      EXPECT_NE(late_at(1 << 20), late_at(2 << 20)) << ranks << " " << step;
    }
  }
  EXPECT_LT(late_members_at_wraps(0, 1 << 25, 64).size(), 600);
}

TEST(Checks, OfABarrierServeItUnderAllPatterns) {
  FakeDirector director("-a counter,tree/mpi --baseline counter --pattern late,work,overlap");
  director.fault = [](const Order& order) { return order.subject == 1 ? "too early" : ""; };
  check_cases(director, before_timing);
  std::set<std::size_t> checked;
  for (const Order& order : director.orders) checked.insert(order.subject);
  // Under overlap, a barrier is built for split-phase use.
  EXPECT_EQ(checked, (std::set<std::size_t>{0, 1, 4, 5}));
  const std::vector<CaseLog>& cases = director.log.cases;
  EXPECT_EQ(std::tuple(cases[2].status, cases[3].status, cases[3].reason),
            std::tuple(Status::ok, Status::wrong, cases[1].reason));
}

TEST(Checks, ThatAreCutShortDoNotPass) {
  FakeDirector director(alone);
  director.stop_after = 3;
  check_cases(director, before_timing);
  EXPECT_EQ(director.orders.size(), 3);
  EXPECT_EQ(director.log.cases[0].status, Status::skipped);
}

}  // namespace
}  // namespace barrier_bench::internal

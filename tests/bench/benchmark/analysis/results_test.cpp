// From made-up replies to reports, so that every figure is known exactly.
#include "benchmark/analysis/results.hpp"

#include "bench/benchmark/made_up.hpp"
#include "benchmark/analysis/warnings.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/table.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Results, PairSamplesByRoundAndShowBothSpeedsOfTheMachine) {
  const Plan plan = plan_for("-a counter");
  SampleLog log{plan};
  for (int round = 0; round < 11; ++round) {
    const double drift = round < 7 ? 1 : 4;
    log.add_sample(0, 10, {{1}, {500 * drift}});
    log.add_sample(1, 10, {{6000 * drift}, {1}});
    log.add_hand_over(0, 1, {{60 * drift}});
  }
  const Results results = results_of(log);
  const CaseResult& counter = results.cases[0];
  EXPECT_EQ(counter.time_ns.value().median, 50);
  EXPECT_EQ(counter.time_ns.value().interval.value().high, 200);
  EXPECT_EQ(counter.speedup.value().interval.value().low, 12);
  EXPECT_EQ(counter.speedup.value().interval.value().high, 12);
  EXPECT_EQ(counter.hand_over_ns, 30);
  EXPECT_TRUE(mentions(answer(results), "counter/shm, 50.0 ns, 12.0x as fast as MPI_Barrier."));

  const std::vector<Warning> warnings = warnings_after(results);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].code, "speed-changed");
  EXPECT_TRUE(mentions(warnings[0].message,
                       "30 ns in 7 rounds (fastest: counter at 50 ns) and 120 ns in 4"));
}

std::string codes_of(SampleLog& log) {
  std::string codes;
  for (const Warning& warning : warnings_after(results_of(log))) codes += warning.code;
  return codes;
}

TEST(Warnings, DoNotTakeLoadForAChangeOfSpeed) {
  const Plan plan = plan_for("-a counter");
  const auto slow_from_round_7 = [&](double preempted_ns, double stalled_ns) {
    SampleLog log{plan};
    for (int round = 0; round < 11; ++round) {
      log.add_sample(0, 10, {{500}});
      log.add_hand_over(0, 1, {round < 7 ? RankTimes{60} : RankTimes{240, {}, preempted_ns}});
      log.add_probe(0, {{.elapsed_ns = 1000, .stalled_ns = stalled_ns}});
    }
    return log;
  };
  SampleLog changed = slow_from_round_7(0, 0);
  SampleLog preempted = slow_from_round_7(100, 0);
  SampleLog stalled = slow_from_round_7(0, 500);
  EXPECT_EQ(codes_of(changed), "speed-changed");
  EXPECT_EQ(codes_of(preempted), "");
  EXPECT_EQ(codes_of(stalled), "stalled");
  EXPECT_TRUE(mentions(answer(results_of(stalled)), "No winner: stalled"));
}

std::string codes_after(const std::string& pattern, const std::vector<RankTimes>& samples,
                        const std::vector<int>& cpus = {0, 1}) {
  const Plan plan = plan_for("-a counter --pattern " + pattern, cpus);
  SampleLog log{plan};
  for (const RankTimes& times : samples) log.add_sample(0, 1, {times});
  return codes_of(log);
}

TEST(Warnings, OfTheClockNeedItToBeATenthOfAFigureThatContainsIt) {
  EXPECT_EQ(codes_after("late", {{.readings = {0, 299}}}), "clock-cost");
  EXPECT_EQ(codes_after("late", {{.readings = {0, 300}}}), "");
  EXPECT_EQ(codes_after("back-to-back", {{50}}), "");
}

TEST(Warnings, OfAShortDelayNeedItToBeUnderThreeBarriers) {
  EXPECT_EQ(codes_after("late:delay=2999ns", {{.readings = {0, 1000}}}), "short-delay");
  EXPECT_EQ(codes_after("random:spread=1us", {{.readings = {0, 1000}}}), "short-delay");
  EXPECT_EQ(codes_after("late:delay=3us", {{.readings = {0, 1000}}}), "");
}

TEST(Warnings, OfPreemptionNeedThreeSamplesAndATenthOfAllToLoseATenth) {
  const auto codes = [](int preempted, int all, const std::vector<int>& cpus = {0, 1}) {
    std::vector<RankTimes> samples(all, {1000, {}, 100});
    std::fill_n(samples.begin(), preempted, RankTimes{1000, {}, 101});
    return codes_after("back-to-back", samples, cpus);
  };
  EXPECT_EQ(codes(3, 30), "preempted");
  EXPECT_EQ(codes(3, 31) + codes(2, 2) + codes(3, 3, {0, 0}), "");
}

TEST(Results, CpuShareIsTheMeanOverRanksOfTheMedianSample) {
  const Plan plan = plan_for("-a counter");
  SampleLog log{plan};
  for (const double share : {0.0, 0.25, 1.0})
    log.add_sample(0, 1, {{.cpu_share = 1}, {.cpu_share = share}});
  EXPECT_EQ(results_of(log).cases[0].cpu_share, 0.625);
}

TEST(Results, AnswerForTheMostRanksThatHadACpuEach) {
  const Plan plan = plan_for("-a counter --ranks 2,4,3", {0, 1, 2, 0});
  SampleLog log{plan};
  for (std::size_t sample = 0; sample < 36; ++sample)
    log.add_sample(sample % 6, 1, {{100.0 + static_cast<double>(sample % 6)}});
  EXPECT_TRUE(mentions(answer(results_of(log)), "Fastest at 3 ranks: counter/shm, 104 ns"));
}

}  // namespace
}  // namespace barrier_bench::internal

// From made-up replies to reports, so that every figure is known exactly.
#include "benchmark/analysis/results.hpp"

#include "bench/benchmark/made_up.hpp"
#include "benchmark/analysis/warnings.hpp"
#include "benchmark/measure/same_barriers.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/table.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Results, PairSamplesByRoundAndShowBothSpeedsOfTheMachine) {
  const Plan plan = plan_for("-a counter");
  SampleLog log{plan};
  for (int round = 0; round < 11; ++round) {
    const double drift = round < 7 ? 1 : 4;
    log.add_sample(0, 10, {{{1}}, {{500 * drift}}});
    log.add_sample(1, 10, {{{6000 * drift}}, {{1}}});
    log.add_core_to_core(0, 1, {{{60 * drift}}});
  }
  const Results results = results_of(log);
  const CaseResult& counter = results.cases[0];
  EXPECT_EQ(counter.time_ns.value().median, 50);
  EXPECT_EQ(counter.time_ns.value().interval.value().high, 200);
  EXPECT_EQ(counter.speedup.value().interval.value().low, 12);
  EXPECT_EQ(counter.speedup.value().interval.value().high, 12);
  EXPECT_EQ(counter.core_to_core_ns, 30);
  EXPECT_TRUE(
      mentions(answer(results), "counter/shm, 50.0 ns, 12.0x as fast as MPI_Barrier, 1.67x"));

  const std::vector<Warning> warnings = warnings_after(results);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].code, "speed-changed");
  EXPECT_TRUE(mentions(warnings[0].message,
                       "30 ns in 7 rounds (the fastest case took 50 ns) and 120 ns in 4"));
}

std::string codes_of(SampleLog& log) {
  std::string codes;
  for (const Warning& warning : warnings_after(results_of(log))) codes += warning.code;
  return codes;
}

TEST(Warnings, DoNotTakeLoadForAChangeOfSpeed) {
  const Plan plan = plan_for("-a counter");
  const auto codes_from_round_7 = [&](LoopTime round_trip) {
    SampleLog log{plan};
    for (int round = 0; round < 11; ++round) {
      log.add_sample(0, 10, {{{500}}});
      log.add_core_to_core(0, 1, {{round < 7 ? LoopTime{60} : round_trip}});
    }
    return codes_of(log);
  };
  EXPECT_EQ(codes_from_round_7({240}), "speed-changed");
  EXPECT_EQ(codes_from_round_7({60, 180}), "");
}

std::string codes_after(const std::string& pattern, const std::vector<RankTimes>& samples,
                        const std::vector<int>& cpus = {0, 1}) {
  const Plan plan = plan_for("-a counter --pattern " + pattern, cpus);
  SampleLog log{plan};
  if (const Pattern& used = plan.cases[0].pattern; !used.kind->delay_key.empty())
    log.cases[0].delay_ns = used.values.at(used.kind->delay_key);
  for (const RankTimes& times : samples) log.add_sample(0, 1, {times});
  return codes_of(log);
}

TEST(Warnings, OfTheClockAreForSamplesOfAFewReadsAndSingleCallsGetACaption) {
  EXPECT_EQ(codes_after("back-to-back --min-time 299ns", {{{50}}}), "clock-cost");
  EXPECT_EQ(codes_after("back-to-back --min-time 300ns", {{{50}}}), "");
  EXPECT_EQ(codes_after("late", {{.readings = {0, 100}}}), "");
  const Plan plan = plan_for("-a counter --pattern late");
  SampleLog log{plan};
  log.cases[0].delay_ns = 300'000;
  log.cases[1].delay_ns = 80'000;
  EXPECT_TRUE(mentions(ranking(results_of(log)),
                       "one read of the clock, 30 ns. The delay was 80us, and up to 300us"));
}

TEST(Warnings, OfAShortDelayNeedItToBeUnderThreeBarriers) {
  EXPECT_EQ(codes_after("late:delay=2999ns", {{.readings = {0, 1000}}}), "short-delay");
  EXPECT_EQ(codes_after("random:spread=1us", {{.readings = {0, 1000}}}), "short-delay");
  EXPECT_EQ(codes_after("late:delay=3us", {{.readings = {0, 1000}}}), "");
}

TEST(Warnings, OfPreemptionNeedOneRankToLoseATenthOfItsTimeInThreeSamples) {
  const auto codes = [](int preempted, int all, const std::vector<int>& cpus = {0, 1}) {
    std::vector<RankTimes> samples(all, {.loop = {1000}, .wall_ns = 1000});
    for (int sample = 0; sample < preempted; ++sample) samples[sample].preempted_ns = 500;
    return codes_after("back-to-back", samples, cpus);
  };
  EXPECT_EQ(codes(3, 14), "preempted");
  EXPECT_EQ(codes(3, 15) + codes(2, 2) + codes(3, 3, {0, 0}), "");
}

TEST(Warnings, OfPreemptionAreNotForManyRanksThatEachLoseALittle) {
  const Plan plan = plan_for(alone, first_ranks(64));
  SampleLog log{plan};
  for (int sample = 0; sample < 256; ++sample) {
    std::vector<RankTimes> ranks(64, {.loop = {1000}, .wall_ns = 1000});
    ranks[sample % 64].preempted_ns = 500;
    log.add_sample(0, 1, ranks);
  }
  EXPECT_EQ(codes_of(log), "");
}

TEST(Warnings, OfPreemptionBlameARanksOwnThreadOnlyIfThatRan) {
  const auto message = [](double other_threads_ns) {
    const Plan plan = plan_for(alone);
    SampleLog log{plan};
    for (int left = 3; left > 0; --left)
      log.add_sample(
          0, 1, {{.wall_ns = 1000, .preempted_ns = 500, .other_threads_ns = other_threads_ns}});
    return warnings_after(results_of(log)).at(0).message;
  };
  EXPECT_TRUE(mentions(message(10), "Something else is running"));
  EXPECT_TRUE(mentions(message(400), "Another thread of the ranks' own"));
}

TEST(Results, CpuShareIsTheMeanOverRanksOfTheMedianSample) {
  const Plan plan = plan_for("-a counter");
  SampleLog log{plan};
  for (const double share : {0.0, 0.25, 1.0})
    log.add_sample(0, 1, {{.cpu_share = 1}, {.cpu_share = share}});
  EXPECT_EQ(results_of(log).cases[0].cpu_share, 0.625);
}

std::string answer_for(const std::string& options, const std::vector<int>& cpus) {
  const Plan plan = plan_for("-a counter " + options, cpus);
  SampleLog log{plan};
  const std::size_t cases = plan.cases.size();
  for (std::size_t sample = 0; sample < 6 * cases; ++sample)
    log.add_sample(sample % cases, 1, {{{100.0 + 10 * static_cast<double>(sample % cases)}, {0}}});
  return answer(results_of(log));
}

TEST(Results, AnswerForTheRanksThatHadACpuEach) {
  const std::string text = answer_for("--ranks 2,4,3", {0, 1, 2, 0});
  EXPECT_TRUE(mentions(text, "Fastest at 2 ranks: counter/shm, 100 ns"));
  EXPECT_TRUE(mentions(text, "Fastest at 3 ranks: counter/shm, 140 ns"));
  EXPECT_FALSE(mentions(text, "4 ranks") || mentions(text, "(compact"));
  EXPECT_TRUE(mentions(text, "-n 3 "));
}

TEST(Results, AnswerNamesThePatternUnlessAllAreBackToBack) {
  std::string text = answer_for("--pattern back-to-back,work", {0, 1});
  std::ranges::replace(text, '\n', ' ');
  EXPECT_TRUE(mentions(text, "100 ns, 1.10x as fast as MPI_Barrier (compact, back-to-back)."));
  EXPECT_TRUE(mentions(text, "120 ns, 1.08x as fast as MPI_Barrier (compact, work)."));
}

TEST(Results, AnswerForOneRankOnlyIfItWasAskedForByNumber) {
  EXPECT_TRUE(mentions(answer_for("--teams 1", {0}), "No winner: one rank waits for nobody"));
  EXPECT_TRUE(mentions(answer_for("--ranks 1,2", {0, 1}), "Fastest at 1 rank: "));
  EXPECT_EQ(plan_for("--teams 1,2 --ranks pow2 -a counter").team_sets.size(), 1);
  EXPECT_TRUE(mentions(failure_of([] { plan_for("--ranks pow2 -a counter", {0}); }), "starts at"));
}

/// For each case, the one that it repeats, or "-".
std::string same_as(const std::string& options, const std::vector<int>& cpus = {0, 1}) {
  const Plan plan = plan_for(options, cpus);
  SampleLog log{plan};
  mark_same_barriers(log);
  std::string text;
  for (const CaseLog& each : log.cases) text += each.same_as ? std::to_string(*each.same_as) : "-";
  return text;
}

TEST(SameBarriers, AreThoseWithOneWiringWhateverTheirNames) {
  const std::string exchanges = "-a dissemination,recursive-doubling,all-to-all,layered,tree";
  EXPECT_EQ(same_as(exchanges), "--010101---");
  EXPECT_EQ(same_as(exchanges + " -t shm", {0, 1, 2, 3}), "---2--");
  EXPECT_EQ(same_as("-a dissemination:flags=push,pull-packed-swept -t shm"), "-0-");
  EXPECT_EQ(same_as("-a all-to-all:flags=push,pull,push-packed,push-swept", {0, 1, 2}), "-----");
  EXPECT_EQ(same_as("-a counter,counter:padding=128,counter:poll=rmw,tuned,tuned"), "-0----");
}

TEST(SameBarriers, ShareTheirPaddingPollWaitPatternAndRanks) {
  EXPECT_EQ(same_as("-a tree,mcs:padding=4,linear:poll=rmw -t shm"), "----");
  EXPECT_EQ(same_as("-a tree,mcs -t shm --wait spin,yield"), "--01-");
  EXPECT_EQ(same_as("-a tree,mcs -t shm --pattern late,work"), "-0--3-");
  EXPECT_EQ(same_as("-a counter --ranks 2,3", {0, 1, 2}), "----");
}

TEST(Boundaries, AreTheMostRanksThatFitIntoEachPart) {
  const Topology topology = load_topology("pack:2 numa:2 l3:2 core:4 pu:2");
  const auto of = [&](Placement placement, int ranks) {
    return boundaries_of(topology, cpus_for(topology, topology.cpus(), placement, ranks));
  };
  EXPECT_EQ(of(Placement::compact, 64),
            (Boundaries{{"L3", 4}, {"NUMA node", 8}, {"package", 16}, {"second threads", 32}}));
  EXPECT_EQ(of(Placement::compact, 8), (Boundaries{{"L3", 4}}));
  EXPECT_EQ(of(Placement::smt, 20), (Boundaries{{"L3", 8}, {"NUMA node", 16}}));
  EXPECT_EQ(of(Placement::spread, 200), (Boundaries{{"second threads", 32}}));
}

}  // namespace
}  // namespace barrier_bench::internal

// From made-up replies to reports, so that every figure is known exactly.
#include "measure/results.hpp"

#include "measure/warnings.hpp"
#include "report/answer.hpp"
#include "report/table.hpp"
#include "runtime/text.hpp"
#include "support.hpp"

namespace barrier_bench {
namespace {

Plan plan_for(const std::string& algorithms, const std::string& pattern, int ranks = 2) {
  Options options;
  options.algorithms = algorithms;
  options.transports = "shm";
  options.patterns = pattern;
  Machine machine;
  Survey& survey = machine.surveys[Placement::compact];
  for (int rank = 0; rank < ranks; ++rank) {
    survey.hosts.push_back(0);
    survey.bindings.push_back({rank});
    survey.cpus.push_back(rank);
    survey.paths.push_back({0, rank % 3 == 1 ? 1 : 0, rank});
  }
  return make_plan(read_axes(options, Catalogue(), ranks), options, machine, 1);
}

Logbook open_logbook(const Plan& plan) {
  return {plan, std::vector<std::optional<Obstacle>>(plan.cases.size())};
}

Results results_of(Logbook& logbook) {
  for (Record& record : logbook.records) record.status = Status::ok;
  Environment environment;
  environment.min_time_ns = 2'000'000;
  environment.timer_cost_ns = 30;
  return summarize(logbook, environment);
}

std::vector<Reply> batch(double fast_ns, double slow_ns) {
  return {{.figures = {fast_ns}}, {.figures = {slow_ns}}};
}

TEST(Plan, AddsTheBaselineAndNumbersRepeats) {
  EXPECT_EQ(names_of(plan_for("counter,counter", "late").cases),
            (std::vector<std::string>{"counter/shm/ranks:2/compact/spin/late",
                                      "counter/shm/ranks:2/compact/spin/late#2",
                                      "mpi-barrier/mpi/ranks:2/compact/library/late"}));
}

TEST(Plan, MeasuresTheHandOverToTheMostDistantRank) {
  EXPECT_EQ(plan_for("counter", "late", 4).seatings.front().farthest, 1);
  EXPECT_FALSE(plan_for("counter", "late", 1).seatings.front().farthest);
}

TEST(Results, PairSamplesByRoundAndShowBothSpeedsOfTheMachine) {
  const Plan plan = plan_for("counter", "back-to-back");
  Logbook logbook = open_logbook(plan);
  for (int round = 0; round < 11; ++round) {
    const double drift = round < 7 ? 1 : 4;
    logbook.add_sample(0, round, 10, batch(1, 500 * drift));
    logbook.add_sample(1, round, 10, batch(6000 * drift, 1));
    logbook.add_hand_over(0, 10, batch(600 * drift, 1));
  }
  const Results results = results_of(logbook);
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

TEST(Results, UnderLateRunFromTheLastArrivalToTheLastExit) {
  const Plan plan = plan_for("counter", "late:delay=20us");
  Logbook logbook = open_logbook(plan);
  logbook.add_sample(
      0, 0, 2,
      {{.stamps = {20'000, 20'040, 20'050, 40'400}}, {.stamps = {0, 20'100, 40'100, 40'200}}});
  const Results results = results_of(logbook);
  EXPECT_EQ(results.cases[0].time_ns.value().median, (100 + 300) / 2);
  EXPECT_EQ(results.cases[0].exit_spread_ns, (60 + 200) / 2);
  EXPECT_EQ(logbook.records[0].calls.maximum(), 300);
  EXPECT_EQ(warnings_after(results).at(0).code, "clock-cost");
}

TEST(Results, UnderPerCallNameTheSlowestRank) {
  const Plan plan = plan_for("counter", "per-call");
  Logbook logbook = open_logbook(plan);
  logbook.add_sample(0, 0, 2, {{.stamps = {0, 10, 100, 130}}, {.stamps = {0, 50, 100, 170}}});
  const Results results = results_of(logbook);
  const RankMeans means = results.cases[0].rank_means.value();
  EXPECT_EQ(std::tuple(means.least_ns, means.mean_ns, means.most_ns, means.slowest_rank),
            std::tuple(20, 40, 60, 1));
  EXPECT_EQ(results.cases[0].time_ns.value().median, 60);
}

TEST(Results, UnderWorkSubtractTheWorkAloneAndNoticePreemption) {
  const Plan plan = plan_for("counter", "work");
  Logbook logbook = open_logbook(plan);
  for (int round = 0; round < 3; ++round) {
    logbook.add_sample(0, round, 10,
                       {{.figures = {11'000, 10'000, 2000}}, {.figures = {10'900, 9000}}});
  }
  const Results results = results_of(logbook);
  EXPECT_EQ(results.cases[0].time_ns.value().median, 1100);
  EXPECT_EQ(results.cases[0].overhead_ns.value().median, 100);
  EXPECT_EQ(warnings_after(results).at(0).code, "preempted");
}

TEST(Table, FitsTheTerminalWithLongNamesSlowTimesAndManyRanks) {
  const Plan plan = plan_for("dissemination:flags=pull:padding=4096:poll=prefetch-64t:radix=1024",
                             "back-to-back", 256);
  Logbook logbook = open_logbook(plan);
  for (int round = 0; round < 6; ++round) {
    logbook.add_sample(0, round, 1, batch(1, 2e3));
    logbook.add_sample(1, round, 1, batch(1, 2e9));
  }
  const std::string table = ranking(results_of(logbook));
  EXPECT_TRUE(mentions(table, "2,000,000,000"));
  for (const std::string& line : split(table, '\n')) EXPECT_LE(line.size(), 100) << line;
}

}  // namespace
}  // namespace barrier_bench

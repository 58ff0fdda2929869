#include "benchmark/measure/rounds.hpp"

#include <span>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/analysis/warnings.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/table.hpp"

namespace barrier_bench::internal {
namespace {

using Kind = Order::Kind;

TEST(Batches, GrowTwentyfoldAtMostUntilTheyLastTheMinTime) {
  FakeDirector director(alone + " --rounds 2");
  director.episode_ns = [](const Order& order) { return order.kind == Kind::time ? 300 : 80; };
  check_and_time(director);
  EXPECT_EQ(director.counts(Kind::time), (Counts{2, 40, 800, 6667, 6667, 6667}));
  ASSERT_EQ(director.log.cases[0].samples.size(), 2);
  EXPECT_EQ(director.log.cases[0].samples[1].episodes, 6667);
  EXPECT_EQ(director.log.cases[0].samples[1].quiet_ns, 300);
  // Of the core-to-core latency, an episode is a round trip.
  EXPECT_EQ(director.log.team_sets[0].core_to_core_ns, (std::vector<double>{40, 40}));
}

TEST(Batches, FollowASlowerMachineButNotOneSampleThatWasHeldUp) {
  FakeDirector director(alone + " --rounds 7 --min-time 100us");
  director.episode_ns = [](const Order& order) {
    // The checks count their barriers in the same field, and go past the last round.
    return std::array{100, 5000, 100, 400, 400, 50, 50}.at(order.round % 7);
  };
  check_and_time(director);
  Counts episodes;
  for (const Sample& sample : director.log.cases[0].samples) episodes.push_back(sample.episodes);
  EXPECT_EQ(episodes, (Counts{1000, 1000, 1000, 1000, 1000, 250, 500}));
}

TEST(Batches, HaveTwoBarriersAtLeastAndAMillionStampedCallsAtMost) {
  FakeDirector slow(alone + " --rounds 1");
  slow.episode_ns = [](const Order&) { return 1e9; };
  check_and_time(slow);
  EXPECT_EQ(slow.counts(Kind::time), (Counts{2, 2}));

  FakeDirector stamped(alone + " --rounds 1 --pattern per-call,back-to-back", first_ranks(256));
  check_and_time(stamped);
  EXPECT_EQ(stamped.counts(Kind::time, 0).back(), 4096);
  EXPECT_EQ(stamped.counts(Kind::time, 1).back(), 20'000);
}

TEST(Rounds, SampleEachCaseThatPassedOnceInAnOrderThatTheSeedDecides) {
  const auto sequence = [](const std::string& seed) {
    FakeDirector director("-a tree:radix=2..9 -t mpi --rounds 3 --seed " + seed);
    director.fault = [](const Order& order) { return order.subject == 4 ? "too early" : ""; };
    check_and_time(director);
    EXPECT_EQ(director.log.finished_rounds, 3);
    EXPECT_EQ(director.counts(Kind::time, 4), Counts{});
    std::vector<std::vector<std::size_t>> rounds(3);
    std::erase_if(director.orders, [](const Order& order) { return order.kind != Kind::time; });
    for (const Order& order : std::span(director.orders).last(3 * std::size_t{8}))
      rounds.at(order.round).push_back(order.subject);
    return rounds;
  };
  const auto rounds = sequence("1");
  for (const auto& round : rounds) {
    EXPECT_TRUE(
        std::ranges::is_permutation(round, std::vector<std::size_t>{0, 1, 2, 3, 5, 6, 7, 8}));
  }
  EXPECT_NE(rounds[0], rounds[1]);
  EXPECT_EQ(sequence("1"), rounds);
  EXPECT_NE(sequence("2"), rounds);
}

TEST(Rounds, EndWithAWholeOneWhenAskedToStopAndTellTheTimeLeft) {
  FakeDirector director("-a counter --min-time 1s");
  check_and_time(director, [&] {
    if (director.log.finished_rounds == 3) director.stop_after = director.orders.size() + 1;
  });
  EXPECT_EQ(director.latest_progress, "round 4 of 100, about 288 s left");
  for (const CaseLog& each : director.log.cases) EXPECT_EQ(each.samples.size(), 4);
}

TEST(Batches, GrowForABarriersOwnPausesButOnlySoFar) {
  for (const auto& [pause_ns, episodes] : {std::pair{300, 20'000}, {3100, 5000}}) {
    FakeDirector director(alone + " --rounds 100");
    director.held_up_ns = [ns = pause_ns](const Order& order) { return ns * order.count; };
    check_and_time(director);
    EXPECT_NEAR(static_cast<double>(director.counts(Kind::time).back()), episodes, episodes / 10.0);
  }
}

TEST(Batches, StartAtAnyAgeOfABarrierThatIsBuiltAnewUnlessItIsSlow) {
  const auto ages = [](const std::string& name, double ns) {
    FakeDirector director("-a " + name + " --baseline " + name);
    director.episode_ns = [ns](const Order&) { return ns; };
    check_and_time(director);
    std::set<std::int64_t> hundreds;
    for (const Order& order : director.orders) {
      if (order.kind == Kind::time) hundreds.insert(order.start_age / 100);
    }
    return hundreds.size();
  };
  EXPECT_EQ(ages("tree/shm", 2000), 41);
  EXPECT_EQ(ages("tree/shm", 20'000), 1);
  EXPECT_EQ(ages("tree/mpi", 2000), 1);
}

/// Of counter, which takes `own_ns`, and MPI_Barrier.
Counts delays(const std::string& options, double own_ns, double baseline_ns,
              const std::vector<int>& cpus) {
  FakeDirector director("-a counter --rounds 1 --pattern " + options, cpus);
  director.episode_ns = [=](const Order& order) {
    return order.subject == 0 ? own_ns : baseline_ns;
  };
  check_and_time(director);
  Counts given(2);
  for (const Order& order : director.orders) {
    if (order.kind == Kind::time) given[order.subject] = order.delay_ns;
  }
  EXPECT_EQ(given, (Counts{director.log.cases[0].delay_ns.value(),
                           director.log.cases[1].delay_ns.value()}));
  return given;
}

TEST(Delays, FollowTheBaselineAndASlowerBarrierUnlessTheyAreGiven) {
  for (const std::string pattern : {"late", "random"}) {
    EXPECT_EQ(delays(pattern, 100, 800, {0, 1}), (Counts{5000, 5000}));
    EXPECT_EQ(delays(pattern, 2000, 15'000, {0, 1}), (Counts{70'000, 70'000}));
    EXPECT_EQ(delays(pattern, 50'000, 15'000, {0, 1}), (Counts{250'000, 70'000}));
  }
  EXPECT_EQ(delays("late:delay=5us", 2000, 15'000, {0, 1}), (Counts{5000, 5000}));
  EXPECT_EQ(delays("late", 4e6, 4e6, {0, 0}), (Counts{5000, 5000}));
  EXPECT_EQ(delays("late --timeout 1s", 1e9, 100, {0, 1}), (Counts{100'000'000, 5000}));
}

TEST(Rounds, GoOnWithoutACaseThatCanNoLongerStart) {
  FakeDirector director("-a counter --rounds 5");
  director.obstacle = [](const Order& order) {
    return order.subject == 0 && order.round == 2 ? "no window" : "";
  };
  check_and_time(director);
  const Results results = summarize(director.log, {});
  EXPECT_EQ(std::tuple(director.log.cases[0].status, director.log.cases[0].reason),
            std::tuple(Status::skipped, "it cannot start: no window"));
  EXPECT_FALSE(results.cases[0].time_ns);
  EXPECT_EQ(results.cases[1].samples_ns.size(), 5);
}

TEST(Noise, IsProbedTenToAHundredTimesUnlessRanksAreOversubscribed) {
  for (const auto& [rounds, probes] : {std::pair{1, 10}, {30, 30}, {250, 100}}) {
    FakeDirector director(alone + " --ranks 2,3 --rounds " + std::to_string(rounds), {0, 1, 0});
    check_and_time(director);
    EXPECT_EQ(director.counts(Kind::probe_noise, 0).size(), probes);
    EXPECT_EQ(director.counts(Kind::probe_noise, 1).size(), 0);
  }
}

TEST(Noise, OfSeveralRanksAtOnceCountsOnce) {
  const Plan plan = plan_for(alone, {0, 1, 2});
  NoiseLog noise;
  noise.add_probe(plan.team_sets[0], {{.readings = {0, 1000, 100, 300, 800, 900}},
                                      {.readings = {0, 1000, 200, 400}},
                                      {.readings = {0, 1000, 220, 280}}});
  EXPECT_EQ(std::tuple(noise.share(), noise.hold_ups, noise.noisiest_member()),
            std::tuple(0.4, 2, std::pair(0, 0.3)));
}

TEST(Noise, TakesTheWinnerOnlyFromARankCountWhoseFastestCannotEscapeIt) {
  const auto report = [](double barrier_ns) {
    FakeDirector director("-a counter --ranks 2,3 --rounds 6", {0, 1, 2});
    director.episode_ns = [=](const Order& order) {
      return barrier_ns * static_cast<double>(1 + order.subject % 2);
    };
    director.gaps = [](const Order& order) {
      return order.subject == 1 ? Counts{0, 800'000, 1'000'000, 1'800'000} : Counts{};
    };
    check_and_time(director);
    const Results results = results_of(director.log);
    std::string text = heading(results) + ranking(results) + answer(results);
    for (const Warning& warning : warnings_after(results))
      text += warning.code + " from " + warning.cases.at(0);
    return text;
  };
  const std::string fast = report(1000);
  EXPECT_TRUE(mentions(fast, "took 80% of the time at 3 ranks, most on CPU 2 (80%)"));
  EXPECT_TRUE(mentions(fast, "Fastest at 3 ranks: counter/shm"));
  EXPECT_FALSE(mentions(fast, "stalled") || mentions(fast, "too slow"));
  const std::string slow = report(500'000);
  EXPECT_TRUE(mentions(slow, "Fastest at 2 ranks: counter/shm"));
  EXPECT_TRUE(mentions(slow, "No winner at 3 ranks (back-to-back): stalled"));
  EXPECT_TRUE(mentions(slow, "too slow to escape the noise"));
  EXPECT_TRUE(mentions(slow, "stalled from counter/shm/ranks:3/"));
}

}  // namespace
}  // namespace barrier_bench::internal

#include "benchmark/measure/rounds.hpp"

#include <span>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/measure/timing.hpp"

namespace barrier_bench::internal {
namespace {

using Kind = Order::Kind;

TEST(Batches, GrowTwentyfoldAtMostUntilTheyLastTheMinTime) {
  FakeDirector director(alone + " --rounds 2");
  director.episode_ns = [](const Order& order) { return order.kind == Kind::time ? 300 : 80; };
  check_and_time(director.context);
  EXPECT_EQ(director.counts(Kind::time), (Counts{2, 40, 800, 6667, 6667, 6667}));
  ASSERT_EQ(director.log.cases[0].samples.size(), 2);
  EXPECT_EQ(director.log.cases[0].samples[1].episodes, 6667);
  EXPECT_EQ(director.log.cases[0].samples[1].ns, 300);
  // Of the core-to-core latency, an episode is a round trip.
  EXPECT_EQ(director.log.team_sets[0].core_to_core_ns, (std::vector<double>{40, 40}));
}

TEST(Batches, FollowASlowerMachineButNotOneSampleThatWasHeldUp) {
  FakeDirector director(alone + " --rounds 7 --min-time 100us");
  director.episode_ns = [](const Order& order) {
    return std::array{100, 5000, 100, 400, 400, 50, 50}[order.round];
  };
  check_and_time(director.context);
  Counts episodes;
  for (const Sample& sample : director.log.cases[0].samples) episodes.push_back(sample.episodes);
  EXPECT_EQ(episodes, (Counts{1000, 1000, 1000, 1000, 1000, 250, 2000}));
}

TEST(Batches, HaveTwoBarriersAtLeastAndAMillionStampedCallsAtMost) {
  FakeDirector slow(alone + " --rounds 1");
  slow.episode_ns = [](const Order&) { return 1e9; };
  check_and_time(slow.context);
  EXPECT_EQ(slow.counts(Kind::time), (Counts{2, 2}));

  FakeDirector stamped(alone + " --rounds 1 --pattern per-call,back-to-back", first_ranks(256));
  check_and_time(stamped.context);
  EXPECT_EQ(stamped.counts(Kind::time, 0).back(), 4096);
  EXPECT_EQ(stamped.counts(Kind::time, 1).back(), 20'000);
}

TEST(Rounds, SampleEachCaseThatPassedOnceInAnOrderThatTheSeedDecides) {
  const auto sequence = [](const std::string& seed) {
    FakeDirector director("-a tree:radix=2..9 -t mpi --rounds 3 --seed " + seed);
    director.fault = [](const Order& order) { return order.subject == 4 ? "too early" : ""; };
    check_and_time(director.context);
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
  std::string last_line;
  director.context.progress = [&](const std::string& line) { last_line = line; };
  director.context.round_finished = [&] {
    if (director.log.finished_rounds == 3) director.stop_after = director.orders.size() + 1;
  };
  check_and_time(director.context);
  EXPECT_EQ(last_line, "round 4 of 100, about 288 s left");
  for (const CaseLog& each : director.log.cases) EXPECT_EQ(each.samples.size(), 4);
}

TEST(Stalls, AreLookedForTenToAHundredTimesUnlessRanksAreOversubscribed) {
  for (const auto& [rounds, probes] : {std::pair{1, 10}, {30, 30}, {250, 100}}) {
    FakeDirector director(alone + " --ranks 2,3 --rounds " + std::to_string(rounds), {0, 1, 0});
    check_and_time(director.context);
    EXPECT_EQ(director.counts(Kind::find_stalls, 0).size(), probes);
    EXPECT_EQ(director.counts(Kind::find_stalls, 1).size(), 0);
  }
}

TEST(Stalls, CountFromATenthOfTheTimeButTwoHiccupsDoNot) {
  const auto stalled = [](double (*stalled_ns)(const Order&)) {
    FakeDirector director(alone + " --rounds 100");
    director.stalled_ns = stalled_ns;
    check_and_time(director.context);
    return is_stalled(results_of(director.log));
  };
  EXPECT_TRUE(stalled([](const Order&) { return 0.21e6; }));
  EXPECT_FALSE(stalled([](const Order&) { return 0.19e6; }));
  EXPECT_FALSE(stalled([](const Order& order) { return order.round < 2 ? 1e9 : 0; }));
}

TEST(CoreToCore, KeepsItsPaceWhenAnotherProcessTakesTheCpuOnce) {
  int calls = 0;
  const auto time_part = [&](std::int64_t count) {
    return 60.0 * static_cast<double>(count) + (++calls == 2 ? 4e6 : 0);
  };
  EXPECT_DOUBLE_EQ(undisturbed_ns(33'333, time_part), 60 * 33'333);
  EXPECT_DOUBLE_EQ(undisturbed_ns(2, time_part), 120);
  // Small interruptions count, as they do in the samples of barriers.
  EXPECT_DOUBLE_EQ(undisturbed_ns(1500, [&](std::int64_t) { return ++calls % 3 == 0 ? 20 : 10; }),
                   40);
}

}  // namespace
}  // namespace barrier_bench::internal

#include "runtime/timing/stretches.hpp"

#include <random>

#include "runtime/timing/own_pauses.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

std::pair<double, double> total_of(const std::vector<double>& stretches_ns,
                                   std::int64_t each = 100) {
  Stretches stretches;
  for (const double ns : stretches_ns) stretches.add(ns, each);
  return {stretches.total().quiet_ns, stretches.total().held_up_ns};
}

TEST(Stretches, ThatWereHeldUpCountAtThePaceOfTheOthers) {
  EXPECT_EQ(total_of({20e3, 22e3, 321e3, 21e3}), std::pair(84e3, 300e3));
  EXPECT_EQ(total_of({20e3, 320e3, 320e3, 320e3}), std::pair(80e3, 900e3));
}

TEST(Stretches, KeepATimerTickAndTheOwnScatterOfASlowBarrier) {
  EXPECT_EQ(total_of({20e3, 40e3}), std::pair(60e3, 0.0));
  EXPECT_EQ(total_of({20e3, 41e3}), std::pair(40e3, 21e3));
  EXPECT_EQ(total_of({1e6, 1.5e6}, 1), std::pair(2.5e6, 0.0));
  EXPECT_EQ(total_of({1e6, 1.6e6}, 1), std::pair(2e6, 0.6e6));
}

TEST(Stretches, TimeEveryIterationOnce) {
  static std::int64_t now = 0;
  for (const auto& [count, per_stretch] : {std::pair{1003, 10}, {7, 100}, {5, 1}}) {
    Stretches stretches;
    auto body = [] { now += 3; };
    stretches.time([] { return now; }, count, per_stretch, body);
    EXPECT_EQ(stretches.total().quiet_ns, 3 * count);
    EXPECT_EQ(stretches.held_up().size(), std::max(count / per_stretch, 1));
  }
}

TEST(Stretches, AreLongerOnASlowClock) {
  EXPECT_EQ(iterations_per_stretch(100, 30), 200);
  EXPECT_EQ(iterations_per_stretch(100, 1000), 5000);
  EXPECT_EQ(iterations_per_stretch(1e6, 30), 1);
}

/// Loops of 2 ms, each with so many hold-ups of 300 us on average.
std::vector<LoopTime> noisy_loops(int count, double hold_ups, std::mt19937& random) {
  std::vector<LoopTime> loops(count);
  for (LoopTime& loop : loops) loop = {2e6, 300e3 * std::poisson_distribution(hold_ups)(random)};
  return loops;
}

TEST(OwnPauses, AreHardlyEverFoundInNoiseAlone) {
  std::mt19937 random(1);
  for (const double hold_ups : {0.02, 0.2, 2.0, 10.0}) {
    for (const int count : {10, 100}) {
      int found = 0;
      for (int trial = 0; trial < 300; ++trial) {
        const std::vector<LoopTime> loops = noisy_loops(count, hold_ups, random);
        found += find_own_pauses(loops, noisy_loops(count, hold_ups, random)) ? 1 : 0;
      }
      EXPECT_LE(found, count == 10 ? 4 : 0) << hold_ups << " " << count;
    }
  }
}

TEST(OwnPauses, AreFoundAmidNoiseThatLooksTheSame) {
  std::mt19937 random(1);
  for (const double hold_ups : {0.02, 2.0, 10.0}) {
    std::vector<LoopTime> loops = noisy_loops(100, hold_ups, random);
    for (LoopTime& loop : loops) loop.held_up_ns += 3 * 300e3;
    const OwnPauses own = find_own_pauses(loops, noisy_loops(100, hold_ups, random)).value();
    EXPECT_NEAR(own.share, 0.45, own.margin + 0.02) << hold_ups;
    EXPECT_LT(own.margin, 0.15);
  }
}

TEST(OwnPauses, MustRecurMoreOftenThanAHiccupWould) {
  const std::vector<LoopTime> quiet(100, {2e6, 0});
  const auto share_with = [&](int paused) {
    std::vector<LoopTime> loops = quiet;
    std::fill_n(loops.begin(), paused, LoopTime{2e6, 50e6});
    return find_own_pauses(loops, quiet).value_or(OwnPauses{}).share;
  };
  EXPECT_EQ(share_with(6), 0);
  EXPECT_EQ(share_with(8), 2);
}

}  // namespace
}  // namespace barrier_bench::internal

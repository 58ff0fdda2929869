// `tuned` on made-up machines, where the best barrier is known.
#include "runtime/tuning/tuning.hpp"

#include <algorithm>
#include <random>

#include "runtime/tuning/winners.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

using TrialTimes = std::vector<std::pair<std::string, double>>;

/// A barrier takes 100 ns, or the time given for the first part of its name that is listed. Each
/// address slows all alike by up to three times, and each trial has 2% of noise of its own.
class Tuning : public testing::Test {
 protected:
  static constexpr int launches = 20;

  /// How often `race` chose a name with that `part`.
  int wins(const std::string& part, const std::function<Winner(Races&)>& race) {
    int count = 0;
    for (int launch = 0; launch < launches; ++launch) {
      elapsed_ns = 0;
      Races races(run_trial);
      count += mentions(race(races).choice.chosen, part) ? 1 : 0;
    }
    return count;
  }
  static Winner in_full(Races& races) {
    return tune(Catalogue().parse("dissemination,counter,tree"), 2, /*spins=*/true, races);
  }

  TrialTimes loop_ns;
  TrialTimes late_ns;
  std::function<double(const std::string&, Trial)> luck = [](auto&, Trial) { return 1; };
  double set_up_ns = 0;
  double elapsed_ns = 0;
  std::mt19937 random{1};
  RunTrial run_trial = [this](const AlgorithmSpec& spec, Trial trial) {
    const TrialTimes& times = trial.kind == Trial::Kind::late ? late_ns : loop_ns;
    const auto listed = std::ranges::find_if(
        times, [&](auto& each) { return spec.name().find(each.first) != std::string::npos; });
    const double ns = (listed == times.end() ? 100 : listed->second) * (1 + trial.address % 3) *
                      luck(spec.name(), trial) * std::normal_distribution(1.0, 0.02)(random);
    return Timed{ns, elapsed_ns += set_up_ns + ns * trial.barriers};
  };
};

TEST_F(Tuning, FindsTheFastestBarrierAndItsFastestWayOfPolling) {
  loop_ns = {{"tree:poll=rmw-4", 50}, {"counter", 70}, {"tree", 80}};
  EXPECT_EQ(wins("tree:poll=rmw-4", in_full), launches);
}

TEST_F(Tuning, IsNotTakenInByOneLuckyAddress) {
  loop_ns = {{"tree", 85}};
  luck = [](const std::string& name, Trial trial) {
    return name.starts_with("counter") && trial.address == 2 ? 0.3 : 1;
  };
  EXPECT_EQ(wins("tree", in_full), launches);
}

TEST_F(Tuning, PassesOverWhatWinsTheLoopAndOversleepsALateArrival) {
  loop_ns = {{"counter:poll=rmw-8", 10}, {"counter:poll=rmw-2", 50}, {"counter", 90}};
  EXPECT_EQ(wins("counter:poll=rmw-8", in_full), launches);
  late_ns = {{"counter:poll=rmw-8", 150}};
  EXPECT_EQ(wins("counter:poll=rmw-2", in_full), launches);
  late_ns = {{"counter", 150}};
  EXPECT_EQ(wins("counter", in_full), 0);
}

TEST_F(Tuning, LetsALateArrivalSettleADeadHeat) {
  loop_ns = {{"counter:poll=rmw-8", 50}, {"counter:poll=rmw-4", 50}, {"counter", 90}};
  late_ns = {{"counter:poll=rmw-4", 80}};
  EXPECT_EQ(wins("counter:poll=rmw-4", in_full), launches);
}

TEST_F(Tuning, ChangesToARivalThatHasBecomeMuchFasterAndNotForNoise) {
  for (const auto& [now_ns, changes] : {std::pair{60, 0}, {120, launches}}) {
    const auto review = [&, slowed_ns = now_ns](Races& races) {
      loop_ns = {{"counter:poll=rmw-8", 50}, {"counter:poll=rmw-4", 60}, {"counter", 90}};
      Winner winner = in_full(races);
      loop_ns.front().second = slowed_ns;
      challenge(winner, 2, races);
      return winner;
    };
    EXPECT_EQ(wins("rmw-4", review), changes);
  }
}

TEST_F(Tuning, ForHalvesChangesForAGainAndSeldomForNoise) {
  const auto for_halves = [](Races& races) {
    return tune_halves(Catalogue().parse("dissemination,counter"), 2, races);
  };
  EXPECT_LE(wins("counter", for_halves), 1);
  loop_ns = {{"counter", 90}};
  EXPECT_EQ(wins("counter", for_halves), launches);
}

TEST_F(Tuning, QuicklyKeepsTheFirstGuessUnlessAnotherIsFarAheadAndPrompt) {
  for (const int ranks : {2, 16, 256}) {
    const std::vector<AlgorithmSpec> list = quick_list(ranks);
    const std::string rival = list.back().name();
    const auto rivals_wins = [&](double rivals_loop_ns, double rivals_late_ns) {
      loop_ns = {{rival, rivals_loop_ns}};
      late_ns = {{rival, rivals_late_ns}};
      return wins(rival, [&](Races& races) { return tune_quickly(list, ranks, races); });
    };
    EXPECT_EQ(rivals_wins(97, 100), 0);
    EXPECT_EQ(rivals_wins(60, 100), launches);
    EXPECT_EQ(rivals_wins(60, 150), 0);
  }
}

TEST_F(Tuning, OnASlowMachineStillEndsInATenthOfASecondAndSaysWhatItLeftOut) {
  set_up_ns = 2e6;
  Races races(run_trial);
  const Choice choice = in_full(races).choice;
  EXPECT_LT(elapsed_ns, 100e6);
  EXPECT_FALSE(choice.left_out.empty());
  EXPECT_EQ(std::ranges::count(choice.tried, choice.chosen), 1);
}

TEST(FirstGuess, KeepsManySpinningRanksOffOneLineAndNeedsNoSleeperToPassNewsOn) {
  EXPECT_TRUE(first_guess(256, /*spins=*/true).algorithm->schedule);
  EXPECT_FALSE(first_guess(256, /*spins=*/false).algorithm->schedule);
}

TEST(ShortList, FollowsTheMachineAndTheUse) {
  const auto has = [](const Locality& locality, Form form, const std::string& part) {
    return std::ranges::any_of(short_list(locality, form),
                               [&](auto& spec) { return mentions(spec.name(), part); });
  };
  Locality chiplets{{"L3"}, flat_machine(18).front()};
  for (int rank = 0; rank < 18; ++rank) chiplets[0].leader.push_back(rank - rank % 6);
  EXPECT_TRUE(has(chiplets, Form::whole, "layered"));
  EXPECT_FALSE(has(flat_machine(2), Form::whole, "layered"));
  EXPECT_TRUE(has(flat_machine(5), Form::whole, "all-to-all:flags=pull:padding=4"));
  EXPECT_TRUE(has(flat_machine(2), Form::split, "sense-reversal"));
}

class Speeds : public testing::Test {
 protected:
  /// The number of the tuning that serves at that speed. During a new one it becomes `then_ns`.
  std::string at(double ns, bool may_tune = true, double then_ns = 0) {
    const auto tune = [&] {
      if (then_ns > 0) ns = then_ns;
      return Winner{{}, {std::to_string(++tunings)}};
    };
    return winners.present([&] { return ns; }, tune, may_tune).choice.chosen;
  }

  Winners winners;
  int tunings = 0;
};

TEST_F(Speeds, EachGetAWinnerOnceAndTheMostUsedIsNamed) {
  EXPECT_EQ((Names{at(50), at(75), at(200), at(40), at(220), at(210), at(190)}),
            (Names{"1", "1", "2", "1", "2", "2", "2"}));
  EXPECT_EQ(winners.most_used().chosen, "2");
}

TEST_F(Speeds, ShareTheNearestWinnerWhileTuningIsNotPaidForOrHasBeenDoneOften) {
  EXPECT_EQ((Names{at(50, false), at(400), at(20, false), at(900, false)}),
            (Names{"1", "2", "1", "2"}));
  for (int doubling = 10; doubling < 30; ++doubling) at(1 << doubling);
  EXPECT_LT(tunings, 10);
}

TEST_F(Speeds, ThatChangeDuringATuningGetAnother) {
  EXPECT_EQ((Names{at(50, true, 200), at(200), at(50), at(200)}), (Names{"1", "2", "3", "2"}));
}

}  // namespace
}  // namespace barrier_bench::internal

#include "runtime/choice/tuning.hpp"

#include <algorithm>

#include "runtime/choice/winners.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

using TrialTimes = std::vector<std::pair<std::string, double>>;

/// Candidates take 100 ns, or the time given for the first part of their name that is listed.
class Tuning : public testing::Test {
 protected:
  Choice pick(bool spins, const std::string& list = "dissemination,counter,tree") {
    trials.clear();
    Races races(run_trial);
    return tune(Catalogue().parse(list), 2, spins, races).choice;
  }
  [[nodiscard]] std::ptrdiff_t trials_of(const std::string& name) const {
    return std::ranges::count(trials, name, &std::pair<std::string, Trial>::first);
  }

  TrialTimes loop_ns;
  TrialTimes late_ns;
  std::function<double(const std::string&, Trial)> factor = [](auto&, Trial) { return 1; };
  double trial_cost_ns = 1;
  std::vector<std::pair<std::string, Trial>> trials;
  RunTrial run_trial = [this](const AlgorithmSpec& spec, Trial trial) {
    const std::string name = trials.emplace_back(spec.name(), trial).first;
    const TrialTimes& times = trial.kind == Trial::Kind::late ? late_ns : loop_ns;
    const auto listed = std::ranges::find_if(
        times, [&](auto& each) { return name.find(each.first) != std::string::npos; });
    return Timed{(listed == times.end() ? 100 : listed->second) * factor(name, trial),
                 trial_cost_ns * static_cast<double>(trials.size())};
  };
};

TEST_F(Tuning, OnePercentIsEnoughToWinAndATieGoesToTheFirstGuess) {
  EXPECT_EQ(pick(false).chosen, "counter");
  loop_ns = {{"tree", 99}};
  EXPECT_EQ(pick(false).chosen, "tree");
}

TEST_F(Tuning, NeitherALuckyAddressNorADriftingMachineDecides) {
  loop_ns = {{"tree", 95}};
  factor = [](const std::string& name, Trial trial) {
    return (1 + 3 * trial.address) * (name == "counter" && trial.address == 0 ? 0.5 : 1);
  };
  EXPECT_EQ(pick(false).chosen, "tree");
}

TEST_F(Tuning, TheSlowerHalfIsOutAfterEachTurnButTheFirst) {
  loop_ns = {{"radix=9", 10}, {"radix=2", 1000}};
  Races races(run_trial);
  const std::vector<Placing> placings =
      races.run(Catalogue().parse("tree:radix=2..9"),
                {.trial_ns = 1000, .turns = 5, .finalists = 2, .budget_ns = 1e9});
  EXPECT_EQ(trials.size(), 8 + 8 + 4 + 2 + 2);
  EXPECT_EQ(std::pair(placings.front().spec.name(), placings.back().score),
            std::pair(std::string("tree:radix=9"), 100.0));
  EXPECT_EQ(std::pair(trials_of("tree:radix=9"), trials_of("tree:radix=2")), std::pair(5L, 2L));
  // The leader's second trial lasts as long as the rules say, at the next address.
  EXPECT_EQ(std::pair(trials[8].second.barriers, trials[8].second.address), std::pair(100, 1));
}

TEST_F(Tuning, TheTwoBestShapesAreTriedWithEveryWayOfPolling) {
  loop_ns = {
      {"dissemination:poll=load-2", 1}, {"tree:poll=rmw-4", 20}, {"counter", 50}, {"tree", 60}};
  const Choice choice = pick(true);
  EXPECT_EQ(choice.chosen, "tree:poll=rmw-4");
  EXPECT_EQ(std::pair(choice.tried.size(), choice.left_out), std::pair(2 * 30 + 3 + 1UL, Names{}));
}

TEST_F(Tuning, WhatWinsTheLoopMustKeepUpAfterALateArrival) {
  loop_ns = {{"counter:poll=rmw-8", 10}, {"counter:poll=rmw-2", 50}, {"counter", 90}};
  late_ns = {{"counter:poll=rmw-8", 109}};
  EXPECT_EQ(pick(true).chosen, "counter:poll=rmw-8");
  late_ns = {{"counter:poll=rmw-8", 111}};
  EXPECT_EQ(pick(true).chosen, "counter:poll=rmw-2");
  loop_ns = {{"counter:poll=rmw", 10}, {"counter:poll=load-8", 50}, {"counter", 90}};
  late_ns = {{"counter:poll=rmw", 111}};
  EXPECT_EQ(pick(true).chosen, "counter:poll=load-8");
  late_ns = {{"counter", 111}};
  EXPECT_EQ(pick(true).chosen.find("counter"), std::string::npos);
}

TEST_F(Tuning, ALateArrivalSettlesACloseFinal) {
  loop_ns = {{"counter:poll=rmw-8", 50}, {"counter:poll=rmw-4", 51}, {"counter", 90}};
  late_ns = {{"counter:poll=rmw-8", 105}};
  EXPECT_EQ(pick(true).chosen, "counter:poll=rmw-4");
}

TEST_F(Tuning, ARivalTakesOverLaterOnlyIfItIsFarAhead) {
  loop_ns = {{"counter:poll=rmw-8", 50}, {"counter:poll=rmw-4", 60}, {"counter", 90}};
  Races races(run_trial);
  Winner winner = tune(Catalogue().parse("dissemination,counter"), 2, true, races);
  for (const auto& [now_ns, poll] : {std::pair{74, "rmw-8"}, {76, "rmw-4"}, {47, "rmw-8"}}) {
    loop_ns.front().second = now_ns;
    challenge(winner, 2, races);
    EXPECT_EQ(winner.choice.chosen, std::string("counter:poll=") + poll);
  }
}

TEST_F(Tuning, ForHalvesTheFirstGuessMustBeBeatenByMoreThanTheNoise) {
  for (const auto& [ns, name] : {std::pair{98, "dissemination"}, {97, "counter"}}) {
    loop_ns = {{"counter", ns}};
    Races races(run_trial);
    EXPECT_EQ(tune_halves(Catalogue().parse("dissemination,counter"), 2, races).spec.name(), name);
  }
}

TEST_F(Tuning, OnASlowMachineItSaysWhatItLeftOut) {
  loop_ns = {{"dissemination", 50}, {"tree", 1}};
  trial_cost_ns = 7e6;
  const Choice choice = pick(false);
  EXPECT_EQ(std::tuple(choice.chosen, choice.tried, choice.left_out),
            std::tuple("dissemination", Names{"counter", "dissemination"}, Names{"tree"}));
  trial_cost_ns = 1e9;
  EXPECT_EQ(pick(true).tried.size(), 2);
}

TEST_F(Tuning, QuicklyItKeepsTheFirstGuessUnlessAnotherIsFarAheadAndPrompt) {
  for (const int ranks : {2, 16, 256}) {
    const std::vector<AlgorithmSpec> list = quick_list(ranks);
    const std::string guess = first_guess(ranks, /*spins=*/true).name();
    const std::string rival = list.back().name();
    const auto winner = [&](double rivals_loop_ns, double rivals_late_ns) {
      loop_ns = {{rival, rivals_loop_ns}};
      late_ns = {{rival, rivals_late_ns}};
      trials.clear();
      Races races(run_trial);
      return tune_quickly(list, ranks, races).spec.name();
    };
    EXPECT_EQ(winner(88, 100), guess);
    EXPECT_EQ(std::pair(trials.size(), trials[list.size()].second.barriers),
              std::pair(3 * list.size(), 170));
    EXPECT_EQ(winner(86, 100), rival);
    EXPECT_EQ(winner(86, 111), guess);
  }
}

TEST(FirstGuess, SpreadsSeveralSpinningWaitersAndIsInTheQuickRace) {
  EXPECT_EQ(first_guess(3, /*spins=*/true).name(), "dissemination");
  EXPECT_EQ(first_guess(256, /*spins=*/false).name(), "counter");
  for (const int ranks : {2, 3, 256}) {
    EXPECT_EQ(std::ranges::count(quick_list(ranks), first_guess(ranks, /*spins=*/true).name(),
                                 &AlgorithmSpec::name),
              1);
  }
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
  for (int doubling = 10; doubling < 20; ++doubling) at(1 << doubling);
  EXPECT_EQ(tunings, 6);
}

TEST_F(Speeds, ThatChangeDuringATuningGetAnother) {
  EXPECT_EQ((Names{at(50, true, 200), at(200), at(50), at(200)}), (Names{"1", "2", "3", "2"}));
}

}  // namespace
}  // namespace barrier_bench::internal

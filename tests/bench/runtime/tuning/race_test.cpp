// Races on made-up machines, where the best barrier is known.
#include "runtime/tuning/race.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

using TrialTimes = std::vector<std::pair<std::string, double>>;

/// A barrier takes 100 ns, or the time given for the first part of its name that is listed. Each
/// address slows all alike by up to three times, and each trial has 2% of noise of its own.
class Racing : public testing::Test {
 protected:
  static constexpr int launches = 20;

  RaceResult run_race() {
    std::vector<Entrant> field;
    field.reserve(specs.size());
    for (const AlgorithmSpec& spec : specs) field.push_back({&spec, expected_ns});
    elapsed_ns = 0;
    return race(field, rules, run_trial);
  }

  /// How often a name with that `part` won.
  int wins(const std::string& part) {
    int count = 0;
    for (int launch = 0; launch < launches; ++launch)
      count += mentions(run_race().finalists.front()->name(), part) ? 1 : 0;
    return count;
  }

  std::vector<AlgorithmSpec> specs =
      with_all_polls(Catalogue().parse("dissemination,counter,tree"));
  RaceRules rules{full_effort.ns};
  TrialTimes loop_ns;
  TrialTimes late_ns;
  std::function<double(const std::string&, Trial)> luck = [](auto&, Trial) { return 1; };
  std::function<double(const std::string&, double)> held_up_ns = [](auto&, double) { return 0; };
  double shortest_delay_ns = HUGE_VAL;
  double expected_ns = 100;
  double set_up_ns = 0;
  double elapsed_ns = 0;
  std::mt19937 random{1};
  RunTrial run_trial = [this](const AlgorithmSpec& spec, Trial trial) {
    const std::string name = spec.name();
    const TrialTimes& times = trial.kind == Trial::Kind::late ? late_ns : loop_ns;
    const auto listed = std::ranges::find_if(
        times, [&](auto& each) { return name.find(each.first) != std::string::npos; });
    const double ns = (listed == times.end() ? 100 : listed->second) * (1 + trial.address % 3) *
                      luck(name, trial) * std::normal_distribution(1.0, 0.02)(random);
    const double held_up =
        trial.kind == Trial::Kind::loop ? held_up_ns(name, ns * trial.barriers) : 0;
    const double delay_ns = trial.kind == Trial::Kind::late ? trial.delay_ns() : 0;
    shortest_delay_ns =
        trial.kind == Trial::Kind::late ? std::min(shortest_delay_ns, delay_ns) : shortest_delay_ns;
    return TrialTime{ns, elapsed_ns += set_up_ns + (ns + delay_ns) * trial.barriers + held_up,
                     held_up};
  };
};

TEST_F(Racing, FindsTheFastestBarrierAndItsFastestWayOfPolling) {
  loop_ns = {{"tree:poll=rmw-4", 50}, {"counter", 70}, {"tree", 80}};
  EXPECT_EQ(wins("tree:poll=rmw-4"), launches);
}

TEST_F(Racing, IsNotTakenInByOneLuckyAddress) {
  loop_ns = {{"tree", 85}};
  for (const int lucky : {0, 1, 2}) {
    luck = [lucky](const std::string& name, Trial trial) {
      return name.starts_with("counter") && trial.address == lucky ? 0.3 : 1;
    };
    EXPECT_EQ(wins("tree"), launches) << lucky;
  }
}

TEST_F(Racing, PassesOverWhatWinsTheLoopAndOversleepsALateArrival) {
  loop_ns = {{"counter:poll=rmw-8", 40}, {"counter:poll=rmw-2", 50}, {"counter", 90}};
  EXPECT_EQ(wins("counter:poll=rmw-8"), launches);
  late_ns = {{"counter:poll=rmw-8", 150}};
  EXPECT_EQ(wins("counter:poll=rmw-2"), launches);
  rules.judges_late_arrivals = false;
  EXPECT_EQ(wins("counter:poll=rmw-8"), launches);
}

TEST_F(Racing, KeepsTheBarrierInUseUnlessAnotherIsClearlyAhead) {
  specs = Catalogue().parse("counter,dissemination,tree,mpi-barrier");
  for (const Effort& effort : {quick_effort, full_effort, thorough_effort}) {
    rules = {effort.ns, true, effort.least_lead};
    loop_ns = {};
    EXPECT_GE(wins("counter"), launches * 3 / 4) << effort.name;
    loop_ns = {{"mpi-barrier", 70}};
    EXPECT_EQ(wins("mpi-barrier"), launches) << effort.name;
  }
  loop_ns = {{"tree", 95}};
  EXPECT_EQ(wins("counter"), launches);
}

TEST_F(Racing, KeepsToItsBudgetOnAnyMachineAndSaysHowManyItGotTo) {
  for (const double barrier_ns : {30, 1000, 20'000}) {
    for (const double each_set_up_ns : {0.0, 20e3, 2e6}) {
      loop_ns = late_ns = {{"", barrier_ns}};
      set_up_ns = each_set_up_ns;
      const RaceResult outcome = run_race();
      // A round is begun on the time of the one before, and addresses differ threefold here.
      EXPECT_LT(elapsed_ns, 1.2 * rules.budget_ns) << barrier_ns << " " << set_up_ns;
      EXPECT_TRUE(set_up_ns < 2e6 || outcome.entered < specs.size());
    }
  }
}

TEST_F(Racing, IsDecidedByNoNoiseButByABarriersOwnPauses) {
  specs = Catalogue().parse("dissemination,counter,tree,mcs");
  rules.budget_ns = thorough_effort.ns;
  loop_ns = {{"counter", 60}, {"tree", 75}};
  for (const double counters_pauses : {0, 2}) {
    held_up_ns = [&](const std::string& name, double quiet_ns) {
      return 300e3 * std::poisson_distribution(quiet_ns / 500e3)(random) +
             (name == "counter" ? counters_pauses * quiet_ns : 0);
    };
    EXPECT_EQ(wins(counters_pauses == 0 ? "counter" : "tree"), launches);
  }
}

TEST_F(Racing, MakesARankLateByMoreThanTheBarrierTakes) {
  loop_ns = {{"", 15'000}};
  expected_ns = 15'000;
  rules.budget_ns = full_effort.for_ranks(512);
  run_race();
  EXPECT_GT(shortest_delay_ns, 3 * 15'000);
  EXPECT_LT(shortest_delay_ns, 10 * 15'000);
}

TEST(RaceBudget, GivesTheFirstRaceATenthOfWhatWasSavedAndLaterOnesUnderATwentiethOfTheTime) {
  for (const auto& [own_ns, library_ns] : {std::pair{30.0, 600.0}, {2000.0, 6000.0}}) {
    RaceBudget budget(barriers_before_first_race);
    double barriers = 0;
    std::vector<double> races_ns;
    while (barriers < 1e8) {
      barriers += static_cast<double>(budget.barriers_until_review());
      const double ns = budget.earn(own_ns, library_ns, 0.5e6);
      if (ns == 0) continue;
      races_ns.push_back(ns);
      if (races_ns.size() == 1) {
        EXPECT_LE(ns, barriers * (library_ns - own_ns) / 10);
        EXPECT_LE(barriers, 50'000);
      }
      EXPECT_LT(std::reduce(races_ns.begin() + 1, races_ns.end()), barriers * own_ns / 20);
    }
    EXPECT_GT(races_ns.size(), 10);
  }
}

TEST(RaceBudget, StillComesToARaceWhereTheLibraryIsFaster) {
  RaceBudget budget(barriers_before_first_race);
  EXPECT_GT(budget.earn(5000, 1000, 0.5e6), 0);
}

}  // namespace
}  // namespace barrier_bench::internal

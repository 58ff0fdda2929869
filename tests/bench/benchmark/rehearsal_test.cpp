// The quickstart's plan, checks, rounds and winners on big, noisy nodes whose true times are known.
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/benchmark/noisy_node.hpp"
#include "benchmark/analysis/warnings.hpp"
#include "benchmark/analysis/winners.hpp"
#include "benchmark/measure/duration.hpp"
#include "benchmark/measure/rounds.hpp"

namespace barrier_bench::internal {
namespace {

nlohmann::json quickstart() { return nlohmann::json::parse(std::ifstream(TWINS))["quickstart"]; }

/// With the start of MPI, which is made up too.
double seconds_of_launch(NoisyNode& node) {
  const std::int64_t start = fake_now_ns;
  check_and_time(node);
  return ns_since(start, node.clock) / 1e9 + 0.03 * node.machine.size();
}

std::size_t index_of(const CaseResult& result, const NoisyNode& node) {
  return result.planned - node.plan.cases.data();
}

void expect_true_winner(const Group& group, const NoisyNode& node) {
  const auto true_ns = [&](const CaseResult* result) {
    return node.true_ns(index_of(*result, node));
  };
  const double best_ns = true_ns(std::ranges::min(group.ranked, {}, true_ns));
  const std::vector<const CaseResult*> winners = winners_of(group);
  EXPECT_EQ(true_ns(winners.at(0)), best_ns) << winners[0]->planned->name;
  for (const CaseResult* tied : winners)
    EXPECT_LT(true_ns(tied), 1.05 * best_ns) << tied->planned->name;
}

class Rehearsal : public testing::TestWithParam<int> {};

TEST_P(Rehearsal, NamesTheTrueWinnersWithTrueTimesAndNoWarningInTheTimeThatWasForetold) {
  const int cores = GetParam();
  NoisyNode node(quickstart()["options"], cores);
  const double seconds = seconds_of_launch(node);
  const Results results = results_of(node.log);

  const std::vector<Group> groups = groups_that_can_name_a_winner(results);
  EXPECT_EQ(groups.size(), 2 * std::log2(cores));
  for (const Group& group : groups) {
    expect_true_winner(group, node);
    EXPECT_TRUE(group.ranked.front()->escapes_noise && group.baseline->escapes_noise)
        << group.baseline->planned->name;
    const double noise = 1 - std::exp(-NoisyNode::noise_share * group.baseline->team_set->size());
    EXPECT_NEAR(group.baseline->noise->share().value(), noise, 0.15);
    EXPECT_NEAR(group.baseline->core_to_core_ns.value(), NoisyNode::core_to_core_ns, 1);
  }
  int too_slow = 0;
  for (const CaseResult& result : results.cases) {
    const double ratio = result.time_ns.value().median / node.true_ns(index_of(result, node));
    // A time is true, or else it says that noise may be in it.
    EXPECT_TRUE(std::abs(ratio - 1) < 0.05 || !result.escapes_noise)
        << result.planned->name << ratio;
    too_slow += result.escapes_noise ? 0 : 1;
  }
  EXPECT_LT(too_slow, std::ssize(results.cases) / 20);
  for (const Warning& warning : warnings_after(results)) ADD_FAILURE() << warning.message;
  EXPECT_NEAR(estimate_duration(node.plan, cores).total_ns() / 1e9 / seconds, 1, 0.3);

  if (cores > 256) return;
  // The library's variants are a run of about ten cases, and the map has a budget.
  NoisyNode library("-a tree:radix=2..10/mpi", cores);
  const double map_s = 30 + 0.03 * cores;
  EXPECT_LT(quickstart()["launches"].get<int>() * seconds + seconds_of_launch(library) + map_s,
            600);
}

INSTANTIATE_TEST_SUITE_P(Cores, Rehearsal, testing::Values(256, 512));

TEST(RarePauses, StayInTheTimeOfABarrierOnANoisyNodeAndMakeItLose) {
  for (const int cores : {2, 32, 256}) {
    NoisyNode node("-a layered,dissemination,tree -t shm", cores);
    // The fastest of the three takes twice its time for them.
    node.pause_ns[0] = 2000 * node.true_ns(0);
    check_and_time(node);
    const Results results = results_of(node.log);
    EXPECT_NEAR(results.cases[0].time_ns.value().median / node.true_ns(0), 2, 0.3) << cores;
    EXPECT_EQ(results.cases[2].pauses.ns, 0) << cores;
    if (cores > 2) {
      EXPECT_EQ(winners_of(groups_of(results).at(0)), std::vector{&results.cases[1]}) << cores;
    }
  }
}

TEST(RarePauses, AreNotSeenInMereNoise) {
  int seen = 0;
  for (std::uint32_t seed = 1; seed <= 10; ++seed) {
    NoisyNode node(
        "-a tree:radix=2..9 -t shm --ranks 8,32,128 --pattern back-to-back,late --rounds 20", 128,
        seed);
    check_and_time(node);
    for (const CaseResult& result : results_of(node.log).cases)
      seen += result.pauses.ns > 0 ? 1 : 0;
  }
  EXPECT_LE(seen, 1) << "of 540";
}

}  // namespace
}  // namespace barrier_bench::internal

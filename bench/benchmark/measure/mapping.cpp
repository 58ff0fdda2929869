#include "benchmark/measure/mapping.hpp"

#include <fmt/format.h>

#include <random>

#include "benchmark/measure/pair_timing.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/plan/pacing.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::int64_t round_trips = 200;
constexpr std::size_t fewest_per_level = 8;
constexpr int most_passes = 21;

/// Two ranks whose latency is to be measured.
struct Pair {
  int first;
  int second;
  /// The pair's place among the shuffled pairs of its level.
  std::size_t turn;
};

/// The levels take turns, so that the pairs up to any point are a fair sample of each.
std::vector<Pair> pairs_in_order(const TeamSet& team_set, std::uint32_t seed) {
  std::vector<Pair> pairs;
  for (int second = 1; second < team_set.size(); ++second) {
    for (int first = 0; first < second; ++first) pairs.push_back({first, second, 0});
  }
  std::ranges::shuffle(pairs, std::mt19937(seed));
  std::vector<std::size_t> taken(team_set.locality.size());
  for (Pair& pair : pairs)
    pair.turn = taken[common_level(team_set.locality, pair.first, pair.second)]++;
  std::ranges::stable_sort(pairs, {}, &Pair::turn);
  return pairs;
}

/// Times a cache line and a message between two ranks once, and adds both to the pair's log.
void measure_pair(Director& director, const Pair& pair, int pass) {
  const std::vector<Reply> replies = director.give({.kind = Order::Kind::map_pair,
                                                    .round = pass,
                                                    .count = round_trips,
                                                    .first = pair.first,
                                                    .second = pair.second,
                                                    .per_stretch = round_trips / 2});
  const auto one_way_ns = [readings = replies.front().times.readings.begin()](int first,
                                                                              int count) {
    const std::vector<double> times_ns(readings + first, readings + first + count);
    return median_of(times_ns).value() / (2 * round_trips);
  };
  PairLog& log = director.log.pairs[{pair.first, pair.second}];
  log.core_to_core_ns.push_back(
      (one_way_ns(0, lines_per_home) + one_way_ns(lines_per_home, lines_per_home)) / 2);
  log.message_ns.push_back(one_way_ns(2 * lines_per_home, 1));
}

}  // namespace

void map_pairs(Director& director, double budget_ns) {
  const Plan& plan = director.log.plan;
  const std::int64_t start = director.clock();
  const auto spent_ns = [&] { return ns_since(start, director.clock); };
  probe_for_noise(director, /*team_set=*/0, fewest_probes);
  const std::vector<Pair> pairs = pairs_in_order(plan.team_sets.front(), plan.sampling.seed);
  // Small machines have time to measure each pair again, on other lines.
  for (int pass = 0; pass < most_passes && (pass == 0 || spent_ns() < budget_ns / 10); ++pass) {
    for (const Pair& pair : pairs) {
      if (director.should_stop()) return;
      if (spent_ns() > budget_ns && pair.turn >= fewest_per_level) return;
      measure_pair(director, pair, pass);
      director.show_progress(
          fmt::format("measured {} of {} pairs", director.log.pairs.size(), pairs.size()));
    }
  }
}

}  // namespace barrier_bench::internal

#include "benchmark/measure/sample_log.hpp"

namespace barrier_bench::internal {

void SampleLog::add_sample(std::size_t index, std::int64_t episodes, std::vector<RankTimes> ranks) {
  const Case& planned = plan.cases[index];
  const std::vector<Seating>& teams = plan.team_set_of(planned).teams;
  CaseLog& log = cases[index];
  Sample sample{.round = static_cast<int>(log.samples.size()),
                .position = sample_count++,
                .episodes = episodes,
                .preempted = was_preempted(ranks)};
  for (const RankTimes& rank : ranks) {
    sample.cpu_share += rank.cpu_share / static_cast<double>(ranks.size());
    sample.preempted_ns += rank.preempted_ns;
    sample.other_threads_ns += rank.other_threads_ns;
  }

  log.tallies.resize(teams.size());
  const auto team_size = std::ssize(ranks) / std::ssize(teams);
  for (int team = 0; team < std::ssize(teams); ++team) {
    auto& [total_ns, tally] = log.tallies[team];
    tally.shares_a_clock = teams[team].nodes == 1;
    const auto first = std::move_iterator(ranks.begin() + team * team_size);
    const Reduced reduced =
        planned.pattern.kind->reduce({first, first + team_size}, episodes, tally);
    for (const std::int64_t duration_ns : reduced.durations_ns) log.durations.add(duration_ns);
    total_ns += reduced.ns;
    sample.ns = std::max(sample.ns, reduced.ns);
  }
  log.samples.push_back(sample);
}

void SampleLog::add_core_to_core(std::size_t team_set, std::int64_t round_trips,
                                 const std::vector<RankTimes>& ranks) {
  TeamSetLog& log = team_sets[team_set];
  if (was_preempted(ranks))
    log.preempted_latency_rounds.insert(static_cast<int>(log.core_to_core_ns.size()));
  log.core_to_core_ns.push_back(slowest(ranks) / static_cast<double>(2 * round_trips));
}

void SampleLog::add_probe(std::size_t team_set, const std::vector<RankTimes>& ranks) {
  const RankTimes& worst = *std::ranges::max_element(ranks, {}, &RankTimes::stalled_ns);
  team_sets[team_set].probes.push_back({worst.elapsed_ns, worst.stalled_ns});
}

}  // namespace barrier_bench::internal

#include "benchmark/measure/sample_log.hpp"

namespace barrier_bench::internal {

Sample& CaseLog::add_sample(const Plan& plan, const Case& planned, std::int64_t episodes,
                            std::vector<RankTimes> ranks) {
  const std::vector<Seating>& teams = plan.team_set_of(planned).teams;
  Sample sample{.round = static_cast<int>(samples.size()),
                .episodes = episodes,
                .episode_ns = slowest_loop(ranks).quiet_ns / static_cast<double>(episodes),
                .preempted = std::ranges::any_of(ranks, &RankTimes::was_preempted)};
  for (const RankTimes& rank : ranks)
    sample.cpu_share += rank.cpu_share / static_cast<double>(ranks.size());

  by_team.resize(teams.size());
  const auto team_size = std::ssize(ranks) / std::ssize(teams);
  for (int team = 0; team < std::ssize(teams); ++team) {
    auto& [total_ns, data] = by_team[team];
    data.shares_a_clock = teams[team].nodes == 1;
    const auto first = std::move_iterator(ranks.begin() + team * team_size);
    const Reduced reduced =
        planned.pattern.kind->reduce({first, first + team_size}, episodes, data);
    for (const std::int64_t duration_ns : reduced.durations_ns) durations.add(duration_ns);
    const double quiet_ns = reduced.time.quiet_ns / static_cast<double>(episodes);
    total_ns += quiet_ns;
    if (quiet_ns < sample.quiet_ns) continue;
    sample.quiet_ns = quiet_ns;
    sample.held_up_ns = reduced.time.held_up_ns / static_cast<double>(episodes);
  }
  return samples.emplace_back(sample);
}

void SampleLog::add_sample(std::size_t index, std::int64_t episodes, std::vector<RankTimes> ranks) {
  const Case& planned = plan.cases[index];
  const TeamSet& team_set = plan.team_set_of(planned);
  for (std::size_t member = 0; member < ranks.size() && !team_set.oversubscribed; ++member) {
    const RankTimes& times = ranks[member];
    CpuLoad& load = load_by_cpu[team_set.cpus[member]];
    load.wall_ns += times.wall_ns;
    load.preempted_ns += times.preempted_ns;
    load.other_threads_ns += times.other_threads_ns;
    load.preempted_samples += times.was_preempted() ? 1 : 0;
  }
  cases[index].add_sample(plan, planned, episodes, std::move(ranks)).position = sample_count++;
}

void SampleLog::add_core_to_core(std::size_t team_set, std::int64_t round_trips,
                                 const std::vector<RankTimes>& ranks) {
  team_sets[team_set].core_to_core_ns.push_back(slowest_loop(ranks).quiet_ns /
                                                static_cast<double>(2 * round_trips));
}

}  // namespace barrier_bench::internal

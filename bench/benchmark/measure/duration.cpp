#include "benchmark/measure/duration.hpp"

#include <cmath>

#include "benchmark/measure/checks.hpp"
#include "benchmark/plan/pacing.hpp"
#include "runtime/tuning/budget.hpp"

namespace barrier_bench::internal {
namespace {

/// The cost of one order, for which rank 0 wakes each rank, tells it, and takes its reply.
double guess_order_ns(const TeamSet& team_set) { return 50e3 + 5e3 * team_set.size(); }

double guess_barrier_ns(const Case& planned, const TeamSet& team_set) {
  double step_ns = planned.spec.transport() == Transport::shm ? 250 : 1000;
  if (team_set.oversubscribed) {
    // Ours yield a shared CPU, but a library may spin on it for a whole time slice.
    const double sharers = 1.0 * team_set.size() / count_different(team_set.cpus);
    step_ns = sharers * (planned.spec.algorithm->baseline ? 1.5e6 : 3e3);
  }
  // On a usual node, noise makes barriers take twice as long at a few hundred ranks.
  step_ns *= 1 + team_set.team_size() / 400.0;
  return step_ns * std::max(1.0, std::log2(team_set.team_size()));
}

double guess_checks_ns(const Case& planned, const TeamSet& team_set, double barrier_ns) {
  const auto time_of = [&](const CheckBudget::Part& part, double episode_ns) {
    const auto fewest = static_cast<double>(std::min(part.fewest_episodes, part.most_episodes));
    return std::clamp(part.time_ns, fewest * episode_ns,
                      static_cast<double>(part.most_episodes) * episode_ns);
  };
  // New words and signals take about ten more late arrivals, and all stages some twenty orders.
  constexpr int further_late_turns = 10;
  constexpr int orders = 20;
  CheckBudget budget = before_timing(planned);
  budget.late.most_episodes = late_turns(team_set) + further_late_turns;
  // In each episode, a rank reads what all others have written.
  const double episode_ns = barrier_ns + 200 + 50.0 * team_set.team_size();
  return time_of(budget.late, listening_ns + episode_ns) + time_of(budget.random, episode_ns) +
         2 * time_of(budget.tight, barrier_ns) + time_of(budget.long_run, barrier_ns) +
         orders * guess_order_ns(team_set);
}

double guess_sample_ns(const Plan& plan, const Case& planned, double barrier_ns) {
  const Pattern& pattern = planned.pattern;
  const auto work = pattern.values.find("time_ns");
  const double episode_ns = barrier_ns + static_cast<double>(delay_in(plan, planned, barrier_ns)) +
                            static_cast<double>(work == pattern.values.end() ? 0 : work->second);
  const std::int64_t episodes = episodes_per_sample(plan, &planned, {episode_ns});
  return static_cast<double>(pattern.kind->loops * (episodes + warm_up_for(episodes))) *
             episode_ns +
         static_cast<double>(oldest_start(plan, planned, barrier_ns)) / 2 * barrier_ns +
         guess_order_ns(plan.team_set_of(planned));
}

}  // namespace

double RunDuration::total_ns() const {
  double ns = start_ns;
  for (const Duration& part : by_team_set) ns += total_ns(part);
  return ns;
}

RunDuration estimate_duration(const Plan& plan, int launched_ranks) {
  RunDuration run{0.15e9 + 25e6 * launched_ranks, std::vector<Duration>(plan.team_sets.size()),
                  plan.rounds};
  std::set<Case::Checked> checked;
  for (const Case& planned : plan.cases) {
    const TeamSet& team_set = plan.team_set_of(planned);
    Duration& part = run.by_team_set[planned.team_set];
    ++part.cases;
    if (!failure_of([&] { planned.spec.require_available(planned.form); }).empty()) continue;
    const double barrier_ns = guess_barrier_ns(planned, team_set);
    double sample_ns = guess_sample_ns(plan, planned, barrier_ns);
    const bool races = planned.spec.algorithm->prepare && team_set.team_size() > 1;
    if (races) sample_ns += quick_effort.for_ranks(team_set.team_size());
    part.round_ns += sample_ns;
    part.before_rounds_ns += 2 * sample_ns;
    if (!checked.insert(planned.checked_as()).second) continue;
    part.before_rounds_ns += guess_checks_ns(planned, team_set, barrier_ns);
    if (races) {
      const Parameters parameters = planned.spec.resolved(Transport::shm);
      part.before_rounds_ns += effort_named(std::get<std::string>(parameters.at("effort")))
                                   .for_ranks(team_set.team_size());
    }
  }
  for (std::size_t index = 0; index < plan.team_sets.size(); ++index) {
    const TeamSet& team_set = plan.team_sets[index];
    Duration& part = run.by_team_set[index];
    if (!team_set.farthest.empty()) part.round_ns += static_cast<double>(plan.sampling.min_time_ns);
    if (!team_set.oversubscribed)
      part.round_ns +=
          (probe_length_ns + guess_order_ns(team_set)) * probes_for(plan.rounds) / plan.rounds;
  }
  return run;
}

}  // namespace barrier_bench::internal

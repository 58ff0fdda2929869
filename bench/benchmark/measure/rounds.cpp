#include "benchmark/measure/rounds.hpp"

#include <fmt/format.h>

#include <random>

#include "benchmark/measure/sampler.hpp"
#include "benchmark/plan/pacing.hpp"

namespace barrier_bench::internal {
namespace {

/// The team sets on which any of the cases that `is_wanted` accepts runs.
std::set<std::size_t> team_sets_in_use(const Plan& plan, const CaseFilter& is_wanted) {
  std::set<std::size_t> team_sets;
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    if (is_wanted(index)) team_sets.insert(plan.cases[index].team_set);
  }
  return team_sets;
}

/// A sampler for each case that can run, and for the core-to-core latency of each team set.
std::vector<Sampler> make_samplers(Director& director, const CaseFilter& is_wanted) {
  const SampleLog& log = director.log;
  std::vector<Sampler> samplers;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    if (log.cases[index].runnable && is_wanted(index))
      samplers.emplace_back(director, Order::Kind::time, index);
  }
  for (const std::size_t index : team_sets_in_use(log.plan, is_wanted)) {
    if (!log.plan.team_sets[index].farthest.empty())
      samplers.emplace_back(director, Order::Kind::core_to_core, index);
  }
  return samplers;
}

/// Reads the performance variables in a pass of their own, so that they cost no sample anything.
void count_pvars(Director& director, const Order& timed) {
  constexpr std::int64_t most_barriers = 1000;
  if (director.pvars.empty() || director.log.plan.cases[timed.subject].runs_on_threads()) return;
  const Order order{Order::Kind::count_pvars, 0, timed.subject,
                    std::min(timed.count, most_barriers)};
  std::vector<std::vector<double>> by_rank;
  for (Reply& reply : director.give(order)) by_rank.push_back(std::move(reply.pvar_values));
  if (!by_rank.empty()) director.log.cases[timed.subject].pvars = director.pvars.label(by_rank);
}

/// Finds the length of each sample, and the delays that the user left open.
void calibrate(Director& director, std::vector<Sampler>& samplers) {
  std::map<std::optional<std::size_t>, double> ns_by_case;
  for (Sampler& sampler : samplers) {
    if (director.should_stop()) return;
    director.show_progress(fmt::format("finding the length of samples: {} of {}",
                                       &sampler - samplers.data() + 1, samplers.size()));
    sampler.calibrate();
    if (sampler.runs_a_case()) ns_by_case[sampler.order().subject] = sampler.barrier_ns();
  }
  for (Sampler& sampler : samplers) {
    if (!sampler.runs_a_case() || director.should_stop()) continue;
    sampler.fit_delay(ns_by_case[director.log.plan.cases[sampler.order().subject].baseline]);
    count_pvars(director, sampler.order());
  }
}

}  // namespace

void probe_for_noise(Director& director, std::size_t team_set, int due, int round) {
  const TeamSet& probed = director.log.plan.team_sets[team_set];
  NoiseLog& noise = director.log.team_sets[team_set].noise;
  while (!probed.oversubscribed && std::ssize(noise.probes) < due) {
    std::vector<RankTimes> ranks;
    for (Reply& reply : director.give({Order::Kind::probe_noise, round, team_set}))
      ranks.push_back(std::move(reply.times));
    noise.add_probe(probed, ranks);
  }
}

void time_in_rounds(Director& director, const CaseFilter& is_wanted,
                    const std::function<void()>& after_each_round) {
  const Plan& plan = director.log.plan;
  const std::set<std::size_t> team_sets = team_sets_in_use(plan, is_wanted);
  std::vector<Sampler> samplers = make_samplers(director, is_wanted);
  for (const std::size_t team_set : team_sets)
    probe_for_noise(director, team_set, probes_before_rounds);
  calibrate(director, samplers);

  std::mt19937 random(plan.sampling.seed);
  const std::int64_t start = director.clock();
  for (int round = 0; round < plan.rounds && !director.should_stop(); ++round) {
    std::ranges::shuffle(samplers, random);
    for (Sampler& sampler : samplers) sampler.take_sample(round);
    for (const std::size_t team_set : team_sets)
      probe_for_noise(director, team_set, probes_for(plan.rounds) * (round + 1) / plan.rounds,
                      round);
    director.log.finished_rounds = round + 1;
    after_each_round();
    const double seconds_left =
        ns_since(start, director.clock) / 1e9 / (round + 1) * (plan.rounds - round - 1);
    director.show_progress(
        fmt::format("round {} of {}, about {:.0f} s left", round + 1, plan.rounds, seconds_left));
  }
}

}  // namespace barrier_bench::internal

#include "benchmark/measure/rounds.hpp"

#include <fmt/format.h>

#include <random>

#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/same_barriers.hpp"
#include "benchmark/measure/sampler.hpp"
#include "benchmark/plan/pacing.hpp"

namespace barrier_bench::internal {
namespace {

std::vector<Sampler> make_samplers(const MeasureContext& context) {
  const SampleLog& log = context.log;
  std::vector<Sampler> samplers;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    if (log.cases[index].runnable && context.takes(index))
      samplers.emplace_back(context, Order::Kind::time, index);
  }
  for (std::size_t index = 0; index < log.plan.team_sets.size(); ++index) {
    if (!log.plan.team_sets[index].farthest.empty() && context.takes_team_set(index))
      samplers.emplace_back(context, Order::Kind::core_to_core, index);
  }
  return samplers;
}

/// In a pass of its own, so that reading them costs no sample anything.
void count_pvars(const MeasureContext& context, const Order& timed) {
  constexpr std::int64_t most_barriers = 1000;
  if (context.pvars.empty() || context.log.plan.cases[timed.subject].runs_on_threads()) return;
  const Order order{Order::Kind::count_pvars, 0, timed.subject,
                    std::min(timed.count, most_barriers)};
  std::vector<std::vector<double>> by_rank;
  for (Reply& reply : context.give(order)) by_rank.push_back(std::move(reply.pvar_values));
  if (!by_rank.empty()) context.log.cases[timed.subject].pvars = context.pvars.label(by_rank);
}

/// Finds the length of each sample, and the delays that the user left open.
void calibrate(const MeasureContext& context, std::vector<Sampler>& samplers) {
  std::map<std::optional<std::size_t>, double> ns_by_case;
  for (Sampler& sampler : samplers) {
    if (context.director.should_stop()) return;
    context.progress(fmt::format("finding the length of samples: {} of {}",
                                 &sampler - samplers.data() + 1, samplers.size()));
    sampler.calibrate();
    if (sampler.runs_a_case()) ns_by_case[sampler.order().subject] = sampler.barrier_ns();
  }
  for (Sampler& sampler : samplers) {
    if (!sampler.runs_a_case() || context.director.should_stop()) continue;
    sampler.follow_with_delay(ns_by_case[context.log.plan.cases[sampler.order().subject].baseline]);
    count_pvars(context, sampler.order());
  }
}

}  // namespace

void probe_for_noise(const MeasureContext& context, int due, int round) {
  const Plan& plan = context.log.plan;
  for (std::size_t index = 0; index < plan.team_sets.size(); ++index) {
    if (plan.team_sets[index].oversubscribed || !context.takes_team_set(index)) continue;
    NoiseLog& noise = context.log.team_sets[index].noise;
    while (std::ssize(noise.probes) < due) {
      std::vector<RankTimes> ranks;
      for (Reply& reply : context.give({Order::Kind::probe_noise, round, index}))
        ranks.push_back(std::move(reply.times));
      noise.add_probe(plan.team_sets[index], ranks);
    }
  }
}

void check_and_time(const MeasureContext& context) {
  const Plan& plan = context.log.plan;
  mark_same_barriers(context.log);
  check_cases(context, before_timing);
  std::vector<Sampler> samplers = make_samplers(context);
  probe_for_noise(context, probes_before_rounds);
  calibrate(context, samplers);

  std::mt19937 random(plan.sampling.seed);
  const std::int64_t start = context.clock();
  for (int round = 0; round < plan.rounds && !context.director.should_stop(); ++round) {
    std::ranges::shuffle(samplers, random);
    for (Sampler& sampler : samplers) sampler.take_sample(round);
    probe_for_noise(context, probes_for(plan.rounds) * (round + 1) / plan.rounds, round);
    context.log.finished_rounds = round + 1;
    context.round_finished();
    const double seconds_left =
        ns_since(start, context.clock) / 1e9 / (round + 1) * (plan.rounds - round - 1);
    context.progress(
        fmt::format("round {} of {}, about {:.0f} s left", round + 1, plan.rounds, seconds_left));
  }
}

}  // namespace barrier_bench::internal

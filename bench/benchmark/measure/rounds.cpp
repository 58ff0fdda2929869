#include "benchmark/measure/rounds.hpp"

#include <fmt/format.h>

#include <random>

#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/same_barriers.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::int64_t fewest_episodes = 2;

std::vector<RankTimes> times_of(const MeasureContext& context, const Order& order) {
  std::vector<RankTimes> ranks;
  for (Reply& reply : context.director.give(order)) {
    if (ranks.empty() && order.runs_a_case())
      context.log.cases[order.subject].choice = std::move(reply.choice);
    ranks.push_back(std::move(reply.times));
  }
  return ranks;
}

/// A case or a core-to-core latency, and how many episodes make a sample of it.
struct Sampler {
  Order order;
  std::int64_t most_episodes = std::int64_t{1} << 40;
  double last_pace_ns = INFINITY;

  std::vector<RankTimes> sample(const MeasureContext& context, int round) {
    order.round = round;
    std::vector<RankTimes> ranks = times_of(context, order);
    // The next length follows the machine's speed, but not one sample that was held up.
    const double pace_ns = slowest(ranks) / static_cast<double>(order.count);
    const double usual_ns = std::min(pace_ns, std::exchange(last_pace_ns, pace_ns));
    const double wanted =
        static_cast<double>(context.log.plan.sampling.min_time_ns) / std::max(usual_ns, 0.1);
    order.count = std::clamp(static_cast<std::int64_t>(std::ceil(wanted)), fewest_episodes,
                             std::min(most_episodes, 20 * order.count));
    return ranks;
  }
};

std::vector<Sampler> make_samplers(const MeasureContext& context) {
  const SampleLog& log = context.log;
  // Rank 0 collects two clock readings for each rank and barrier: 16 MB at most.
  constexpr std::int64_t most_stamped_calls = 1 << 20;
  std::vector<Sampler> samplers;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    if (!log.cases[index].runnable || !context.takes(index)) continue;
    const Case& planned = log.plan.cases[index];
    samplers.push_back({{Order::Kind::time, 0, index, fewest_episodes}});
    if (planned.pattern.kind->stamps_calls)
      samplers.back().most_episodes = most_stamped_calls / log.plan.team_set_of(planned).size();
  }
  for (std::size_t index = 0; index < log.plan.team_sets.size(); ++index) {
    if (!log.plan.team_sets[index].farthest.empty() && context.takes_team_set(index))
      samplers.push_back({{Order::Kind::core_to_core, 0, index, fewest_episodes}});
  }
  return samplers;
}

/// In a pass of its own, so that reading them costs no sample anything.
void count_pvars(const MeasureContext& context, const Order& timed) {
  constexpr std::int64_t most_barriers = 1000;
  if (timed.kind != Order::Kind::time || context.pvars.empty()) return;
  if (context.log.plan.cases[timed.subject].runs_on_threads()) return;
  const Order order{Order::Kind::count_pvars, 0, timed.subject,
                    std::min(timed.count, most_barriers)};
  std::vector<std::vector<double>> by_rank;
  for (Reply& reply : context.director.give(order)) by_rank.push_back(std::move(reply.pvar_values));
  context.log.cases[timed.subject].pvars = context.pvars.label(by_rank);
}

void take_sample(const MeasureContext& context, Sampler& sampler, int round) {
  const Order order = sampler.order;
  std::vector<RankTimes> ranks = sampler.sample(context, round);
  if (order.kind == Order::Kind::time) {
    context.log.add_sample(order.subject, order.count, std::move(ranks));
  } else {
    context.log.add_core_to_core(order.subject, order.count, ranks);
  }
}

}  // namespace

void probe_for_stalls(const MeasureContext& context, int due, int round) {
  const Plan& plan = context.log.plan;
  for (std::size_t index = 0; index < plan.team_sets.size(); ++index) {
    while (!plan.team_sets[index].oversubscribed &&
           std::ssize(context.log.team_sets[index].probes) < due && context.takes_team_set(index))
      context.log.add_probe(index, times_of(context, {Order::Kind::find_stalls, round, index}));
  }
}

void check_and_time(const MeasureContext& context) {
  const Plan& plan = context.log.plan;
  mark_same_barriers(context.log);
  check_cases(context, before_timing);

  std::vector<Sampler> samplers = make_samplers(context);
  for (Sampler& sampler : samplers) {
    if (context.director.should_stop()) return;
    context.progress(fmt::format("finding the length of samples: {} of {}",
                                 &sampler - samplers.data() + 1, samplers.size()));
    // These samples are thrown away, until their length has settled.
    for (std::int64_t before = 0; sampler.order.count > 2 * before;) {
      before = sampler.order.count;
      sampler.sample(context, 0);
    }
    count_pvars(context, sampler.order);
  }

  const int probes = std::clamp(plan.rounds, fewest_probes, 100);
  std::mt19937 random(plan.sampling.seed);
  const std::int64_t start = context.clock();
  for (int round = 0; round < plan.rounds && !context.director.should_stop(); ++round) {
    std::ranges::shuffle(samplers, random);
    for (Sampler& sampler : samplers) take_sample(context, sampler, round);
    probe_for_stalls(context, probes * (round + 1) / plan.rounds, round);
    context.log.finished_rounds = round + 1;
    context.round_finished();
    const double seconds_left =
        ns_since(start, context.clock) / 1e9 / (round + 1) * (plan.rounds - round - 1);
    context.progress(
        fmt::format("round {} of {}, about {:.0f} s left", round + 1, plan.rounds, seconds_left));
  }
}

}  // namespace barrier_bench::internal

#include "benchmark/plan/pacing.hpp"

#include <cmath>
#include <numbers>

#include "runtime/timing/late_arrival.hpp"

namespace barrier_bench::internal {
namespace {

/// What a sample may spend on getting to a barrier's rare costs, or on escaping noise.
double longest_sample_ns(const Sampling& sampling) {
  return static_cast<double>(std::min(8 * sampling.min_time_ns, sampling.timeout_ns / 4));
}

}  // namespace

std::int64_t episodes_per_sample(const Plan& plan, const Case* planned, const Pace& pace) {
  // Rank 0 collects two clock readings for each call that is timed by itself: 16 MB at most.
  constexpr std::int64_t most_timed_calls = 1 << 20;
  const bool times_each_call = planned != nullptr && planned->pattern.kind->times_each_call;
  const std::int64_t most = times_each_call ? most_timed_calls / plan.team_set_of(*planned).size()
                                            : std::int64_t{1} << 40;
  const double episode_ns = std::max(pace.quiet_ns, 0.1);
  if (planned != nullptr && plan.sampling.episodes) {
    // A sample that outlasted the time-out would be taken for a hang.
    const double in_time = static_cast<double>(plan.sampling.timeout_ns) / 4 / episode_ns;
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(in_time), 1,
                                    std::min(*plan.sampling.episodes, most));
  }
  const double filling =
      static_cast<double>(plan.sampling.min_time_ns) / (episode_ns * pace.slowdown);
  const double affordable = longest_sample_ns(plan.sampling) / (episode_ns + pace.held_up_ns);
  const double wanted = std::min(std::max(filling, episodes_to_escape(pace.slowdown)), affordable);
  return std::clamp(static_cast<std::int64_t>(std::ceil(wanted)), fewest_episodes, most);
}

std::int64_t oldest_start(const Plan& plan, const Case& planned, double barrier_ns) {
  constexpr double wanted_calls = 4096;
  if (planned.spec.transport() != Transport::shm || planned.spec.algorithm->baseline) return 0;
  const double affordable = longest_sample_ns(plan.sampling) / std::max(barrier_ns, 0.1);
  if (affordable < wanted_calls / 2) return 0;
  return std::llround(std::min(affordable, wanted_calls));
}

std::int64_t start_in_round(std::int64_t oldest, int round) {
  return std::llround(std::fmod(round * std::numbers::phi, 1) * static_cast<double>(oldest));
}

std::int64_t delay_in(const Plan& plan, const Case& planned, double barrier_ns) {
  const Pattern& pattern = planned.pattern;
  if (pattern.kind->delay_key.empty()) return 0;
  const std::int64_t least_ns = pattern.values.at(pattern.kind->delay_key);
  // Where ranks share CPUs, a barrier's time is the scheduler's, and no delay would be enough.
  if (pattern.has_given_delay || plan.team_set_of(planned).oversubscribed) return least_ns;
  // A round figure mostly stays the same from launch to launch.
  const double wanted_ns = std::max(delay_for(barrier_ns), 1.0);
  const double unit_ns = std::pow(10, std::floor(std::log10(wanted_ns))) / 2;
  const std::int64_t round_ns = std::llround(std::ceil(wanted_ns / unit_ns) * unit_ns);
  return std::max(least_ns, std::min(round_ns, plan.sampling.timeout_ns / 10));
}

}  // namespace barrier_bench::internal

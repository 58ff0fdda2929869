// How long the parts of a measurement are. All that follows the node is derived here, from the
// number of ranks or from a measured time, for the rounds and for the estimate of a dry run.
#pragma once

#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// However slow a barrier is, a sample has so many episodes.
inline constexpr std::int64_t fewest_episodes = 2;

/// The time that one episode takes.
struct Pace {
  double quiet_ns;
  /// How many times as long the node's noise makes any loop.
  double slowdown = 1;
  /// What noise and own pauses have added on average.
  double held_up_ns = 0;
};

/// How many episodes it takes for a few to escape noise that slows a loop down so much.
inline double episodes_to_escape(double slowdown) { return std::min(6 * (slowdown - 1), 24.0); }

/// How many episodes fill `--min-time`. A barrier's own pauses lengthen a sample up to a limit, so
/// that it holds several. `planned` is null for a core-to-core latency.
std::int64_t episodes_per_sample(const Plan& plan, const Case* planned, const Pace& pace);

/// The episodes before the timed ones. They also bring the ranks into step.
inline std::int64_t warm_up_for(std::int64_t episodes) { return episodes / 16 + 1; }

/// A barrier that is built anew for each sample would never get to a cost that comes only with its
/// thousands of calls. So each sample starts at another age, up to this many calls.
std::int64_t oldest_start(const Plan& plan, const Case& planned, double barrier_ns);
/// The age at which a round's sample starts. Any run of rounds spreads evenly up to `oldest`.
std::int64_t start_in_round(std::int64_t oldest, int round);

/// By how much ranks are late in a case: as the user said, or else so that the barrier and its
/// baseline, the slower of which takes `barrier_ns`, are both waiting by then.
std::int64_t delay_in(const Plan& plan, const Case& planned, double barrier_ns);

/// A probe for noise is as long as a default sample, and there is one for each round.
inline constexpr std::int64_t probe_length_ns = 2'000'000;
/// The length of samples and stretches depends on the noise, so a few probes come first.
inline constexpr int probes_before_rounds = 3;
inline constexpr int fewest_probes = 10;
/// How many probes for noise a run of so many rounds takes.
inline int probes_for(int rounds) { return std::clamp(rounds, fewest_probes, 100); }

}  // namespace barrier_bench::internal

// Ranks barriers by timing them in rounds, for as long as a budget lasts. It touches neither a
// clock nor MPI, so all ranks come to the same ranking.
#pragma once

#include <span>

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/timing/stretches.hpp"

namespace barrier_bench::internal {

/// How many places in memory are tried. The same code takes a quarter longer on some cache lines
/// than on others.
inline constexpr int addresses = 16;

/// One timing of one barrier.
struct Trial {
  /// Back to back, or from a late rank's arrival to the last exit.
  enum class Kind { loop, late };

  Kind kind;
  int barriers;
  int address;
  /// About what one barrier takes, which sets the length of a stretch or the delay of a late rank.
  double expected_ns;

  /// The delay of the late rank, which is long enough for the others to be waiting.
  [[nodiscard]] double delay_ns() const;
};

/// The result of a trial. Each figure is that of the slowest rank.
struct TrialTime {
  /// The time of one barrier while nothing held it up.
  double barrier_ns;
  /// The time since the race began.
  double since_start_ns;
  /// The hold-ups of the whole loop.
  double held_up_ns = 0;
};

using RunTrial = std::function<TrialTime(const AlgorithmSpec&, Trial)>;

struct Entrant {
  const AlgorithmSpec* spec;
  /// About what a barrier takes, which sets the length of its first trial.
  double ns;
};

struct RaceRules {
  /// The race ends before `TrialTime::since_start_ns` would pass this.
  double budget_ns;
  bool judges_late_arrivals = true;
  /// The speed-up that it takes to replace the barrier in use. A margin for noise is added.
  double least_lead = 1.01;

  /// How long one trial should last.
  [[nodiscard]] double trial_ns() const;
};

struct RaceResult {
  /// The winner, and then the others of the last round by their scores.
  std::vector<const AlgorithmSpec*> finalists;
  /// How many entrants, from the first on, had a trial.
  std::size_t entered;
};

/// The first of `field` is the barrier in use, and wins unless another is clearly ahead.
RaceResult race(std::span<const Entrant> field, const RaceRules& rules, const RunTrial& run_trial);

}  // namespace barrier_bench::internal

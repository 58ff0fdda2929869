// Ranks barriers by timing them in rounds, for as long as a budget lasts. It touches neither a
// clock nor MPI, so all ranks come to the same ranking.
#pragma once

#include <span>

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/timing/stretches.hpp"

namespace barrier_bench::internal {

/// Places in memory. The same code takes a quarter longer on some cache lines than on others.
inline constexpr int addresses = 16;

struct Trial {
  /// Back to back, or from a late rank's arrival to the last exit.
  enum class Kind { loop, late };

  Kind kind;
  int barriers;
  int address;
  /// About what one takes, which sets the length of a stretch or the delay of a late rank.
  double expected_ns;

  /// Long enough for the others to be waiting.
  [[nodiscard]] double delay_ns() const;
};

/// All are the slowest rank's.
struct Timed {
  /// While nothing held it up.
  double barrier_ns;
  double since_start_ns;
  /// Of all barriers of a loop together.
  double held_up_ns = 0;
};

using RunTrial = std::function<Timed(const AlgorithmSpec&, Trial)>;

struct Entrant {
  const AlgorithmSpec* spec;
  /// About what a barrier takes, which sets the length of its first trial.
  double ns;
};

struct Rules {
  /// It ends before `Timed::since_start_ns` would pass this.
  double budget_ns;
  bool judges_late_arrivals = true;
  /// What it takes to replace the barrier in use, besides a lead that is no noise.
  double least_lead = 1.01;

  /// Of one trial in a loop.
  [[nodiscard]] double trial_ns() const;
};

struct Outcome {
  /// The winner, and then the others of the last round by their scores.
  std::vector<const AlgorithmSpec*> finalists;
  /// So many of the field had a trial, from its first on.
  std::size_t entered;
};

/// The first of `field` is the barrier in use, and wins unless another is clearly ahead.
Outcome race(std::span<const Entrant> field, const Rules& rules, const RunTrial& run_trial);

}  // namespace barrier_bench::internal

// How long a run will take, without running it. Samples have a set length, so rough guesses at the
// barriers and at rank 0's own work are enough.
#pragma once

#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// The part of a run that belongs to one team set.
struct Duration {
  int cases = 0;
  /// The checks, the first races, and finding the length of samples.
  double before_rounds_ns = 0;
  double round_ns = 0;
};

struct RunDuration {
  /// The time that the launcher and MPI take to start.
  double start_ns = 0;
  std::vector<Duration> by_team_set;
  int rounds = 0;

  [[nodiscard]] double total_ns(const Duration& part) const {
    return part.before_rounds_ns + rounds * part.round_ns;
  }
  [[nodiscard]] double total_ns() const;
};

RunDuration estimate_duration(const Plan& plan, int launched_ranks);

}  // namespace barrier_bench::internal

// Rank 0's part in checking barriers.
#pragma once

#include <cmath>

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

struct CheckBudget {
  /// It ends after `most_episodes`, or once both its time and `fewest_episodes` have passed.
  struct Part {
    double time_ns;
    std::int64_t fewest_episodes;
    std::int64_t most_episodes = INT64_MAX;
  };

  /// Ranks are late in turn; it ends when each has been.
  Part late;
  Part random;
};

/// How long a late rank listens for one that has left too early.
inline constexpr double listening_ns = 300'000;

/// Each rank is late once, or several times where ranks are few: a fault may spare the first
/// episodes.
inline int late_turns(const TeamSet& team_set) { return std::max(team_set.team_size(), 6); }

inline constexpr CheckBudget before_timing{.late = {500e6, 16}, .random = {10e6, 48, 20'000}};

/// For `verify`: every rank is late once, and `episodes` follow, or half a second's worth.
inline CheckBudget thorough(std::optional<std::int64_t> episodes) {
  return {.late = {HUGE_VAL, 0},
          .random = {500e6, episodes.value_or(before_timing.random.fewest_episodes),
                     episodes.value_or(INT64_MAX)}};
}

/// Marks the cases that fail as wrong, and those that pass as ok.
void check_cases(const MeasureContext& context, const CheckBudget& budget);

}  // namespace barrier_bench::internal

// Rank 0's part in checking barriers.
#pragma once

#include "measure/director.hpp"

namespace barrier_bench {

struct Rigour {
  /// After this long, no more ranks get their turn to be late.
  double late_budget_ns;
  /// The episodes with random delays end at whichever of these comes first.
  double random_budget_ns;
  std::int64_t random_episodes;
};

/// Before timing.
Rigour brief();
/// For `verify`: every rank is late once, and `episodes` follow, or half a second's worth.
Rigour thorough(std::optional<std::int64_t> episodes);

/// Marks the cases that fail as wrong, and those that pass as ok.
void check_cases(Director& director, const Rigour& rigour);

}  // namespace barrier_bench

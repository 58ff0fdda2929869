// Who runs a case, and where they sit.
#pragma once

#include "benchmark/plan/placement.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

/// The ranks that run a case at once under one placement, as one team or as several.
struct TeamSet : Seating {
  Placement placement;
  /// The teams are of equal size, and take the ranks in order.
  std::vector<Seating> teams{};
  /// Whether the ranks are on both performance and efficiency cores.
  bool mixes_core_kinds = false;
  /// The two most distant ranks of any team, if there is a core-to-core latency to measure.
  std::vector<int> farthest{};

  [[nodiscard]] int team_size() const { return teams.front().size(); }
  /// The team that `rank` is in, or null if it sits out.
  [[nodiscard]] const Seating* team_of(int rank) const;
  /// "4 ranks" or "2 teams of 4 ranks".
  [[nodiscard]] std::string size_in_words() const;
};

/// Forms teams of the first of `all` ranks.
TeamSet form_teams(const Topology& topology, const Seating& all, Placement placement, int team_size,
                   int team_count = 1);

}  // namespace barrier_bench::internal

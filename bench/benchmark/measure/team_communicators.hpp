// The communicators of all teams in a plan, which are made once, before anything is timed.
#pragma once

#include "benchmark/plan/plan.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal {

class TeamCommunicators {
 public:
  /// Collective over `world`.
  TeamCommunicators(const Communicators& world, const Plan& plan);

  /// The communicators of this rank's team. This rank must be in `team_set`, here and below.
  [[nodiscard]] const Communicators& of_my_team(const TeamSet& team_set) const {
    return by_split_.at({team_set.teams.size(), team_set.ranks}).value();
  }
  /// The communicators that join all teams of `team_set`.
  [[nodiscard]] const Communicators& of_all_teams(const TeamSet& team_set) const {
    return by_split_.at({1, team_set.ranks}).value();
  }

 private:
  /// Splits the ranks of `team_set` into its teams, or with a `team_count` of 1 joins them all.
  void connect(const Communicators& world, const TeamSet& team_set, std::size_t team_count);

  /// This rank's part, if it has one, by how many teams share which ranks.
  std::map<std::pair<std::size_t, std::vector<int>>, std::optional<Communicators>> by_split_;
};

}  // namespace barrier_bench::internal

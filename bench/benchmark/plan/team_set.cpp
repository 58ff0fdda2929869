#include "benchmark/plan/team_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// In a tree, no two ranks are farther apart than the first and the one most distant from it.
std::vector<int> farthest_pair(const std::vector<Seating>& teams) {
  std::vector<int> pair;
  std::size_t widest = 0;
  for (const Seating& team : teams) {
    if (team.nodes > 1) return {};
    for (int member = 1; member < team.size(); ++member) {
      const std::size_t level = common_level(team.locality, 0, member);
      if (level >= widest) pair = {team.ranks.front(), team.ranks[member]};
      widest = std::max(widest, level);
    }
  }
  return pair;
}

}  // namespace

const Seating* TeamSet::team_of(int rank) const {
  const std::optional<int> position = member(rank);
  return position ? &teams[*position / team_size()] : nullptr;
}

std::string TeamSet::size_in_words() const {
  return (teams.size() > 1 ? fmt::format("{} teams of ", teams.size()) : "") +
         counted(team_size(), "rank");
}

TeamSet form_teams(const Topology& topology, const Seating& all, Placement placement, int team_size,
                   int team_count) {
  const std::vector<int> ranks = first_ranks(team_size * team_count);
  TeamSet team_set{all.among(ranks), placement};
  const std::size_t efficient = intersection(team_set.cpus, efficiency_cpus(topology)).size();
  team_set.mixes_core_kinds = efficient > 0 && efficient < ranks.size();
  for (auto first = ranks.begin(); first != ranks.end(); first += team_size) {
    team_set.teams.push_back(team_set.among({first, first + team_size}));
    team_set.teams.back().oversubscribed = team_set.oversubscribed;
  }
  if (!team_set.oversubscribed) team_set.farthest = farthest_pair(team_set.teams);
  return team_set;
}

}  // namespace barrier_bench::internal

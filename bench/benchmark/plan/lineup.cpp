#include "benchmark/plan/lineup.hpp"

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

const Seating* Lineup::team_of(int rank) const {
  const std::optional<int> position = member(rank);
  return position ? &teams[*position / team_size()] : nullptr;
}

std::string Lineup::size_in_words(int least) const {
  return (teams.size() > 1 ? fmt::format("{} teams of ", teams.size()) : "") +
         (least > 0 && least < team_size() ? fmt::format("{} to ", least) : "") +
         counted(team_size(), "rank");
}

Lineup line_up(const Topology& topology, const Seating& all, Placement placement, int team_size,
               int team_count) {
  const std::vector<int> ranks = first_ranks(team_size * team_count);
  Lineup lineup{all.among(ranks), placement};
  const std::size_t efficient = intersection(lineup.cpus, efficiency_cpus(topology)).size();
  lineup.mixes_core_kinds = efficient > 0 && efficient < ranks.size();
  for (auto first = ranks.begin(); first != ranks.end(); first += team_size) {
    lineup.teams.push_back(lineup.among({first, first + team_size}));
    lineup.teams.back().oversubscribed = lineup.oversubscribed;
  }
  if (!lineup.oversubscribed) lineup.farthest = farthest_pair(lineup.teams);
  return lineup;
}

}  // namespace barrier_bench::internal

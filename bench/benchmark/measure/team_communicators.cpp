#include "benchmark/measure/team_communicators.hpp"

namespace barrier_bench::internal {

TeamCommunicators::TeamCommunicators(const Communicators& world, const Plan& plan) {
  for (const TeamSet& team_set : plan.team_sets) {
    connect(world, team_set, team_set.teams.size());
    connect(world, team_set, 1);
  }
}

void TeamCommunicators::connect(const Communicators& world, const TeamSet& team_set,
                                std::size_t team_count) {
  const auto [ours, is_new] = by_split_.try_emplace({team_count, team_set.ranks});
  if (!is_new) return;
  const Seating* team = team_set.team_of(world.rank());
  if (team != nullptr && team_count == 1) team = &team_set;
  Communicator members =
      team != nullptr && team->size() == size_of(world.all())
          ? Communicator::duplicate(world.all())
          : Communicator::split(world.all(), team != nullptr ? team->ranks.front() : MPI_UNDEFINED);
  if (team != nullptr)
    ours->second.emplace(std::move(members), team->nodes, world.neighbours().front());
}

}  // namespace barrier_bench::internal

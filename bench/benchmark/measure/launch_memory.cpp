#include "benchmark/measure/launch_memory.hpp"

namespace barrier_bench::internal {
namespace {

/// The rounds go through so many addresses, and then start over.
constexpr int slots = 64;

std::size_t slot_bytes(const Seating& ranks) {
  return std::size_t{2} * default_padding(ranks.locality);
}

/// A rank that waits by sleeping needs a second copy of the words, which counts the sleepers.
bool needs_mirror(const Plan& plan) {
  return plan.sampling.checks_every_wait ||
         std::ranges::count(plan.cases, Wait::sleep, &Case::wait) > 0;
}

}  // namespace

LaunchMemory::LaunchMemory(const Communicators& world, const Machine& machine, const Plan& plan,
                           std::size_t barrier_bytes) {
  MPI_Comm node = world.node();
  together(world.all(), [&] {
    control_.emplace(node, rank_in(node) == 0 ? ControlBlock::bytes(size_of(world.all())) : 0);
    for (const auto& each : machine.placed) {
      machine.topology.bind(each.second.my_cpus);
      by_placement_[each.first].emplace(node, barrier_bytes + slots * slot_bytes(each.second),
                                        /*mirrored=*/needs_mirror(plan));
    }
  });
}

std::size_t LaunchMemory::copies(const Machine& machine, const Plan& plan) {
  return machine.placed.size() * (needs_mirror(plan) ? 2 : 1);
}

std::size_t LaunchMemory::offset_in_round(int round, const TeamSet& team_set) {
  return static_cast<std::size_t>(round % slots) * slot_bytes(team_set);
}

}  // namespace barrier_bench::internal

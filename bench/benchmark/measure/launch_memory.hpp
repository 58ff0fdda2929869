// All shared memory of a launch, which is allocated once, before anything is timed.
#pragma once

#include "benchmark/launch/control_block.hpp"
#include "benchmark/plan/plan.hpp"
#include "runtime/execute/segment.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal {

/// Each placement has memory of its own, because a page stays on the NUMA node that it came from.
class LaunchMemory {
 public:
  /// Collective, and throws on all ranks. `barrier_bytes` is the most that a barrier needs of this
  /// rank. It leaves this rank bound as under any of the placements.
  LaunchMemory(const Communicators& world, const Machine& machine, const Plan& plan,
               std::size_t barrier_bytes);

  /// How many times the memory holds a barrier's bytes.
  static std::size_t copies(const Machine& machine, const Plan& plan);
  /// Where in each zone the words of a round begin. The address alone is worth a quarter of a
  /// barrier's time, so each round uses other cache lines.
  static std::size_t offset_in_round(int round, const TeamSet& team_set);

  [[nodiscard]] ControlBlock control_block() const { return ControlBlock(control_->zone(0)); }
  /// The memory in which the barriers of `team_set` are built.
  [[nodiscard]] const std::optional<Segment>& for_barriers(const TeamSet& team_set) const {
    return by_placement_.at(team_set.placement);
  }

 private:
  std::optional<Segment> control_;
  std::map<Placement, std::optional<Segment>> by_placement_;
};

}  // namespace barrier_bench::internal

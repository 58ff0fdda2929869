#pragma once

#include "runtime/machine/locality.hpp"
#include "runtime/schedule/proof.hpp"

namespace barrier_bench::internal {

struct Costs {
  std::size_t signals = 0;
  /// The stores of one barrier in shared memory.
  std::size_t writes = 0;
  /// The signals, counted by the innermost level that sender and receiver share.
  std::vector<std::size_t> signals_by_level;
};

/// Counts the signals and stores of a proved schedule. With `pull`, one store serves all receivers
/// of a step.
inline Costs count_costs(const TeamSchedule& schedule, const Locality& locality, bool pull) {
  Costs costs{.signals_by_level = std::vector<std::size_t>(locality.size())};
  for (int rank = 0; rank < std::ssize(schedule); ++rank) {
    for (const Step& step : schedule[rank]) {
      costs.signals += step.signal.size();
      costs.writes += pull && !step.signal.empty() ? 1 : step.signal.size();
      for (const int peer : step.signal)
        ++costs.signals_by_level[common_level(locality, rank, peer)];
    }
  }
  return costs;
}

}  // namespace barrier_bench::internal

// Searches algorithms and their parameters under the model.
#pragma once

#include <span>

#include "runtime/model/prediction.hpp"

namespace barrier_bench::internal {

/// Processes that search together, each with a share of the candidates.
struct Searchers {
  int rank = 0;
  int size = 1;
  /// Collective: replaces each value by its maximum over them.
  std::function<void(std::span<double>)> maximize = [](std::span<double>) {};
};

/// From each of `starts`, changes one parameter at a time for as long as that gains, but keeps
/// those that were given. Returns all different barriers that it met, by their rough predictions
/// and fastest first.
std::vector<AlgorithmSpec> search(const std::vector<AlgorithmSpec>& starts, Transport transport,
                                  const Locality& locality, const PairTime& pair_ns,
                                  const Searchers& searchers = {});

/// The `count` fastest by full predictions, or as many as there are.
std::vector<AlgorithmSpec> best_barriers(const std::vector<AlgorithmSpec>& starts,
                                         Transport transport, const Seating& team,
                                         const LatencyMap& map, std::size_t count);

/// The levels at which some ranks first meet, from the innermost.
std::vector<const Level*> joining_levels(const Locality& locality);

}  // namespace barrier_bench::internal

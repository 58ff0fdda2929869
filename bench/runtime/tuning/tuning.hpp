// How `tuned` picks: which barriers it enters in which races.
#pragma once

#include "runtime/model/search.hpp"
#include "runtime/tuning/race.hpp"

namespace barrier_bench::internal {

/// A good barrier for a node's ranks that takes neither timing nor the topology.
AlgorithmSpec first_guess(int ranks, bool spins);

/// A few barriers that ignore the topology, and one that clearly beats the first guess, or else
/// that, found in a millisecond or two.
std::vector<AlgorithmSpec> quick_list(int ranks);
Winner tune_quickly(const std::vector<AlgorithmSpec>& list, int ranks, Races& races);
inline constexpr std::string_view quickly_tuned = "tuned:effort=quick";

/// Collective. `dissemination`, a few that the model may underrate, and the model's best for ranks
/// that sit so.
std::vector<AlgorithmSpec> short_list(const Locality& locality, Form form,
                                      const Searchers& searchers = {});

/// Finds the best shapes, then their best ways of polling, and drops those that lose after a late
/// arrival. Ranks that do not spin try only the shapes.
Winner tune(const std::vector<AlgorithmSpec>& list, int ranks, bool spins, Races& races);

/// For a barrier with work between its halves, which seldom polls: only the shapes are tried.
Winner tune_halves(const std::vector<AlgorithmSpec>& list, int ranks, Races& races);

/// A short race in which a rival that is far ahead takes over. A busy neighbour can put a gap
/// between polls out of step, though the hand-over stays the same.
void challenge(Winner& winner, int ranks, Races& races);

}  // namespace barrier_bench::internal

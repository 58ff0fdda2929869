// The barriers that `tuned` considers before anything is timed, from where the ranks sit and how
// they wait.
#pragma once

#include "runtime/model/search.hpp"

namespace barrier_bench::internal {

/// How a program uses its barrier.
struct Usage {
  /// For split-phase use, only barriers that need nothing more of a rank that has arrived will do.
  Form form = Form::whole;
  /// False where a waiter gives its CPU up at once.
  bool spins = true;
};

/// The barrier to start on, by a rule that looks only at the widths of the machine's levels.
AlgorithmSpec first_choice(const Locality& locality, Usage use);

/// The first choice, and a few others that the rule or the model may underrate.
std::vector<AlgorithmSpec> short_list(const Locality& locality, Usage use);

/// Collective. Searches for the whole barriers that the model rates best, which takes milliseconds.
std::vector<AlgorithmSpec> best_by_model(const Locality& locality, const Searchers& searchers = {});

/// On x86, adds the first schedule among `barriers` once more, with the other entry fence.
std::vector<AlgorithmSpec> with_both_fences(std::vector<AlgorithmSpec> barriers);

/// Each of `barriers` with every way of polling, from the likeliest to win. The first stays the
/// first.
std::vector<AlgorithmSpec> with_all_polls(const std::vector<AlgorithmSpec>& barriers);

}  // namespace barrier_bench::internal

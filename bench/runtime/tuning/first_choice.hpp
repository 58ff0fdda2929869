// The barriers that `tuned` thinks of for ranks that sit and wait so, before anything is timed.
#pragma once

#include "runtime/model/search.hpp"

namespace barrier_bench::internal {

struct Use {
  /// Split-phase, only barriers that need nothing more of a rank that has arrived will do.
  Form form = Form::whole;
  /// False where a waiter gives its CPU up at once.
  bool spins = true;
};

/// By a rule that looks only at the widths of the machine's levels.
AlgorithmSpec first_choice(const Locality& locality, Use use);

/// The first choice, and a few others that the rule or the model may underrate.
std::vector<AlgorithmSpec> short_list(const Locality& locality, Use use);

/// Collective, and takes milliseconds: the model's best for a whole barrier.
std::vector<AlgorithmSpec> models_list(const Locality& locality, const Searchers& searchers = {});

/// On x86, the first of their schedules is added once more with the other fence.
std::vector<AlgorithmSpec> with_both_fences(std::vector<AlgorithmSpec> barriers);

/// Each with every way of polling, from the likeliest to win. The first stays the first.
std::vector<AlgorithmSpec> with_all_polls(const std::vector<AlgorithmSpec>& barriers);

}  // namespace barrier_bench::internal

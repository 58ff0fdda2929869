// One search of the model checker, in a process of its own: a barrier's static variables start
// anew, and a crash or a hang ends nothing else.
#pragma once

#include "checker/interleavings.hpp"
#include "checker/thread_team.hpp"

namespace barrier_bench::internal {

/// The barrier for each of the most ranks that the checker has. Real ranks share no static
/// variables, so each gets a copy of `plugin`, which was built for the checker. It may be empty.
std::vector<AlgorithmSpec> load_for_each_rank(const std::string& name, const std::string& plugin);

/// The conditions of one search.
struct SearchSetting {
  int ranks;
  Form form;
  ThreadTeam::Options team;
  int episodes;
  int interleavings;
};

/// The barrier threw as it was built for that setting.
class Refused : public Error {
  using Error::Error;
};

/// Runs one search, with the `strengthened` orderings added. Throws Refused, or Error if the
/// checker cannot follow the barrier.
model::Outcome run_model(const std::vector<AlgorithmSpec>& by_rank, const SearchSetting& setting,
                         std::span<const model::Ordering> strengthened = {});

}  // namespace barrier_bench::internal

// How to get what was measured into one's own program.
#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

/// For the winner of `group`, or the fastest that a program can use.
std::string how_to_get(const Group& group, const Environment& environment);

/// A launch with barrier-run's `options` on the CPUs of `team set`, after what would differ.
std::string command_for(const TeamSet& team_set, const std::string& options, std::string_view what,
                        const Environment& environment);

}  // namespace barrier_bench::internal

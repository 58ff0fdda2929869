// How to get what was measured into one's own program.
#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

/// The --plugin option for barrier-run, with a space before it. Empty unless a plug-in brought the
/// algorithm.
std::string plugin_option(const Algorithm& algorithm);

/// What a reader must know before they take a plug-in's barrier on words, and the command for it.
std::string unchecked_ordering(const AlgorithmSpec& spec, const Environment& environment);

/// Tells how a program gets the winner of `group`, or else the fastest barrier that it can use.
std::string how_to_get(const Group& group, const Environment& environment);

/// One line that repeats a run which saved nothing, saves it and draws it.
std::string how_to_save_and_plot(const Environment& environment);

/// The command that runs a program with barrier-run's `options` on the CPUs of `team_set`. A
/// sentence before it says if the binding differs from the run's.
std::string command_for(const TeamSet& team_set, const std::string& options, std::string_view what,
                        const Environment& environment);

}  // namespace barrier_bench::internal

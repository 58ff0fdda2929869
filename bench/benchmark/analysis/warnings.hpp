// Reasons to doubt a number. Each gives the symptom, its likely cause, and what to try.
#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

using Warnings = std::vector<Warning>;

/// Adds one warning, worded for the first team set that is affected, about the cases of all.
void warn_of_team_sets(Warnings& warnings, const Plan& plan, const std::string& code,
                       const std::function<bool(const TeamSet&)>& affected,
                       const std::function<std::string(const TeamSet&)>& message);

/// The warnings about the build, the clock, the launch, and where the ranks are.
Warnings warnings_before(const Environment& environment, const Machine& machine, const Plan& plan);

/// The warnings that only the samples can show.
Warnings warnings_after(const Results& results);

}  // namespace barrier_bench::internal

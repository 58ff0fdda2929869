// Reasons to doubt a number. Each gives the symptom, its likely cause, and what to try.
#pragma once

#include "measure/job.hpp"
#include "measure/results.hpp"

namespace barrier_bench {

/// About the build, the clock and the launch.
std::vector<Warning> environment_warnings(const Environment& environment);

/// Those, and the ones about where the ranks are.
std::vector<Warning> warnings_before(const Environment& environment, const Job& job,
                                     const Plan& plan);

/// What only the samples show.
std::vector<Warning> warnings_after(const Results& results);

}  // namespace barrier_bench

// Timing in rounds: one sample of every case, in a newly shuffled order each time.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// Finds the length of samples, reads the performance variables, and times those cases that
/// `is_wanted` accepts and that have passed their checks.
void time_in_rounds(
    Director& director, const CaseFilter& is_wanted = any_case,
    const std::function<void()>& after_each_round = [] {});

/// Probes the noise of one team set until it has had `due` probes, unless it is oversubscribed.
void probe_for_noise(Director& director, std::size_t team_set, int due, int round = 0);

}  // namespace barrier_bench::internal

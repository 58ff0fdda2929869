// Timing in rounds: one sample of every case, in a newly shuffled order each time.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// Checks the cases briefly, reads the performance variables, and times the cases that passed.
void check_and_time(const MeasureContext& context);

/// Until each team set that is not oversubscribed has had `due` probes.
void probe_for_noise(const MeasureContext& context, int due, int round = 0);

}  // namespace barrier_bench::internal

// One rank's part in a sample.
#pragma once

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {

/// Passes `start_age` barriers and runs the pattern's loop. Notes how much of the time this rank
/// had its CPU.
RankTimes time_barrier(Barrier& barrier, const PatternKind& pattern, const Batch& batch,
                       std::int64_t start_age, bool among_threads);

/// Collective. All `ranks` spin at once, and look for gaps between their readings of the clock.
/// Returns the readings that NoiseLog takes.
RankTimes probe_noise(MPI_Comm ranks);

}  // namespace barrier_bench::internal

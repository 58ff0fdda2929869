// One rank's part in a sample.
#pragma once

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {

/// Passes `start_age` barriers and runs the pattern's loop. Notes how much of the time this rank
/// had its CPU.
RankTimes time_barrier(Barrier& barrier, const PatternKind& pattern, const Batch& batch,
                       std::int64_t start_age, bool among_threads);

/// Two ranks, of which one `serves`, pass the cache line at `line` back and forth.
LoopTime time_core_to_core(MPI_Comm world, int partner, bool serves, std::byte* line,
                           std::int64_t round_trips, std::int64_t per_stretch);

/// The same with zero-byte messages. Returns the time of all `round_trips`, at their median pace.
double time_messages(MPI_Comm world, int partner, bool serves, std::int64_t round_trips);

/// Collective. All `ranks` spin at once, and look for gaps between their readings of the clock.
/// Returns the readings that NoiseLog takes.
RankTimes probe_noise(MPI_Comm ranks);

}  // namespace barrier_bench::internal

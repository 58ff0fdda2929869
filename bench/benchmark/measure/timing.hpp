// One rank's part in a sample.
#pragma once

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {

/// Runs the pattern's loop, and notes how much of the time this rank had its CPU.
RankTimes time_barrier(Barrier& barrier, const PatternKind& pattern, const Batch& batch,
                       bool among_threads);

/// The time of `count` iterations, taken in parts. Parts of over three times the median are left
/// out: another process took the CPU there, which must not pass for a slower machine.
double undisturbed_ns(std::int64_t count, const std::function<double(std::int64_t)>& time_part);

/// Two ranks, of which one `serves`, pass the cache line at `line` back and forth.
RankTimes time_core_to_core(MPI_Comm world, int partner, bool serves, std::byte* line,
                            std::int64_t round_trips);

/// The same with zero-byte messages. Returns the time of all `round_trips`, at their median pace.
double time_messages(MPI_Comm world, int partner, bool serves, std::int64_t round_trips);

/// Collective. All `ranks` spin at once, and look for gaps between their readings of the clock.
RankTimes find_stalls(MPI_Comm ranks);

}  // namespace barrier_bench::internal

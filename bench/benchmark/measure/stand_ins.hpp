// Threads of a team's first rank that stand in for all its ranks, on their CPUs.
#pragma once

#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// Starts the threads together, and returns when all are done. The caller's own thread only sleeps,
/// so a runtime cannot rebind it. Throws Error.
void run_stand_ins(const Case& planned, const Seating& team, const Machine& machine,
                   const ThreadBody& body);

/// Throws Error if that case cannot run. Returns the name of its runtime, if it has one.
std::string try_stand_ins(const Case& planned, const Seating& team, const Machine& machine);

}  // namespace barrier_bench::internal

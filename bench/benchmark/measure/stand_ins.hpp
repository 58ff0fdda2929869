// Threads of one rank that stand in for the ranks of a case, on their CPUs.
#pragma once

#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// `place` counts through the ranks of all teams.
using StandIn = std::function<void(int place, Barrier& barrier)>;

/// Starts the teams of a case among threads together, and returns when all threads are gone. The
/// caller's own thread only sleeps, so a runtime cannot rebind it. Throws Error.
void run_stand_ins(const Case& planned, const TeamSet& team_set, const Machine& machine,
                   const StandIn& body);

/// Throws Error if that case cannot run. Returns the name of its runtime, if it has one.
std::string try_stand_ins(const Case& planned, const TeamSet& team_set, const Machine& machine);

}  // namespace barrier_bench::internal

// The ways of running a proved schedule.
#pragma once

#include <span>

#include "runtime/execute/prepared_barrier.hpp"

namespace barrier_bench::internal {

/// Each of these three prepares one rank's part: on flags in shared memory, on messages, or on
/// one-sided calls.
std::unique_ptr<PreparedBarrier> shm_executor(const Participant& self, Wiring wiring,
                                              bool fences_only_stores);

std::unique_ptr<PreparedBarrier> mpi_executor(const Schedule& steps);

std::unique_ptr<PreparedBarrier> rma_executor(const Participant& self, const Wiring& wiring);

/// Passes the time between two calls of MPI_Test in the way that `waiting` says.
void pause_between_tests(const Waiting& waiting, Waited& waited);

/// Waits for MPI in the way that `waiting` says.
void wait_for(std::span<MPI_Request> requests, const Waiting& waiting);

}  // namespace barrier_bench::internal

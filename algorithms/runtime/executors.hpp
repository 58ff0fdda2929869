// The two ways of running a proved schedule.
#pragma once

#include "runtime/blueprint.hpp"
#include "runtime/proof.hpp"

namespace barrier_bench {

std::unique_ptr<Blueprint> shm_executor(const Participant& self, const TeamSchedule& schedule,
                                        const Proof& proof);

std::unique_ptr<Blueprint> mpi_executor(const Schedule& steps);

/// The stores of one barrier in shared memory, under the `flags` parameter of `anyone`.
std::size_t count_writes(const Participant& anyone, const TeamSchedule& schedule,
                         const Proof& proof);

}  // namespace barrier_bench

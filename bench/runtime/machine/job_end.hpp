// Ending a job without losing its last words.
#pragma once

#include <mpi.h>

namespace barrier_bench::internal {

/// Gives the launcher a few seconds to take what was printed. Hydra may drop what it reads after
/// an abort.
void wait_until_read();

/// Waits likewise first.
[[noreturn]] void abort_job(MPI_Comm communicator, int status);

}  // namespace barrier_bench::internal

// For the model checker and for the tests on threads, which link no MPI library. UCX hooks madvise,
// which crashes ThreadSanitizer.
#include "runtime/execute/executors.hpp"

namespace barrier_bench::internal {

std::unique_ptr<PreparedBarrier> mpi_executor(const Schedule& /*steps*/) {
  throw Error("there is no MPI here");
}

std::unique_ptr<PreparedBarrier> rma_executor(const Participant& /*self*/,
                                              const Wiring& /*wiring*/) {
  throw Error("there is no MPI here");
}

}  // namespace barrier_bench::internal

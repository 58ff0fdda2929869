// These tests link no MPI library: UCX hooks madvise, which crashes ThreadSanitizer.
#include "runtime/executors.hpp"

namespace barrier_bench {

std::unique_ptr<Blueprint> mpi_executor(const Schedule& /*steps*/) {
  throw Error("there is no MPI here");
}

}  // namespace barrier_bench

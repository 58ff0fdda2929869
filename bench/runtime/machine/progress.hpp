// Lets MPI work on a program's pending operations.
#pragma once

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

/// Drives MPI's progress by asking for the status of a request that is never done. In Open MPI a
/// probe would take three times as long, and over UCX advance the whole engine only once in a
/// hundred. A pending receive would draw a warning from UCX at the end of a program.
class ProgressEngine {
 public:
  ProgressEngine();
  ProgressEngine(const ProgressEngine&) = delete;
  ProgressEngine& operator=(const ProgressEngine&) = delete;
  ~ProgressEngine();

  void advance() const {
    int done = 0;
    check_mpi(PMPI_Request_get_status(request_, &done, MPI_STATUS_IGNORE));
  }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace barrier_bench::internal

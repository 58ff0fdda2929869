// The request that ProgressEngine tests is a generalized one, which never completes by itself. The
// PMPI names bypass any profiler, which would see millions of calls and a leaked request.
#include "runtime/machine/progress.hpp"

namespace barrier_bench::internal {

ProgressEngine::ProgressEngine() {
  const auto query = [](void* /*state*/, MPI_Status* /*status*/) -> int { return MPI_SUCCESS; };
  const auto free = [](void* /*state*/) -> int { return MPI_SUCCESS; };
  const auto cancel = [](void* /*state*/, int /*complete*/) -> int { return MPI_SUCCESS; };
  check_mpi(PMPI_Grequest_start(query, free, cancel, nullptr, &request_));
}

ProgressEngine::~ProgressEngine() {
  if (is_finalized()) return;
  PMPI_Grequest_complete(request_);
  PMPI_Request_free(&request_);
}

}  // namespace barrier_bench::internal

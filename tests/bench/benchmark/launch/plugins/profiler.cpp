// Stands between a program and its MPI library, as a site's profiler may.
#include <mpi.h>

#include <cstdio>

int MPI_Barrier(MPI_Comm comm) { return PMPI_Barrier(comm); }

int MPI_Finalize() {
  std::fputs("the profiler writes its report\n", stderr);
  return PMPI_Finalize();
}

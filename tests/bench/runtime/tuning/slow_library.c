// Makes MPI_Barrier take a tenth of a millisecond more.
#include <mpi.h>

int MPI_Barrier(MPI_Comm communicator) {
  const double end = PMPI_Wtime() + 100e-6;
  while (PMPI_Wtime() < end) continue;
  return PMPI_Barrier(communicator);
}

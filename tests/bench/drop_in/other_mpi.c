/* Stands for an MPI library of another family, whose handles are pointers. */
#include <stdio.h>

int PMPI_Barrier(const char* communicator) { return puts(communicator) < 0; }
int MPI_Barrier(const char* communicator) { return PMPI_Barrier(communicator); }
void mpi_barrier_(const int* communicator, int* error) {
  *error = printf("Fortran %d\n", *communicator) < 0;
}

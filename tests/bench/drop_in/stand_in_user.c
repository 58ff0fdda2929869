#include <stdio.h>

void mpi_init_(int* error);
void mpi_barrier_(const int* communicator, int* error);
int MPI_Barrier(int communicator);

int main(void) {
  const int world = 9;
  int error = -1;
  mpi_init_(&error);
  mpi_barrier_(&world, &error);
  if (error == world && MPI_Barrier(world) == world + 1) puts("done");
}

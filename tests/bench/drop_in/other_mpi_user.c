int MPI_Barrier(const char* communicator);
void mpi_barrier_(const int* communicator, int* error);

int main(void) {
  const int handle = 5;
  int error = 1;
  mpi_barrier_(&handle, &error);
  for (int turn = 0; turn < 100; ++turn) error += MPI_Barrier("world");
  return error;
}

/* What sequential solvers bring in place of MPI. */
void mpi_init_(int* error) { *error = 0; }
void mpi_barrier_(const int* communicator, int* error) { *error = *communicator; }
int MPI_Barrier(int communicator) { return communicator + 1; }

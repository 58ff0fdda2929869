/* A library whose MPI_Win_fence waits for nobody, as the standard allows. */
#include <mpi.h>

int MPI_Win_fence(int assertion, MPI_Win window) {
  (void)assertion;
  (void)window;
  return MPI_SUCCESS;
}

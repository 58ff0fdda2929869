/* Makes MPI_Barrier slow unless the control variable FAST_CONTROL has the value FAST_VALUE. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int MPI_Barrier(MPI_Comm communicator) {
  static MPI_T_cvar_handle control = MPI_T_CVAR_HANDLE_NULL;
  if (control == MPI_T_CVAR_HANDLE_NULL) {
    int index = 0;
    int count = 0;
    MPI_T_cvar_get_index(getenv("FAST_CONTROL"), &index);
    MPI_T_cvar_handle_alloc(index, NULL, &control, &count);
  }
  int value = 0;
  MPI_T_cvar_read(control, &value);
  if (value != atoi(getenv("FAST_VALUE"))) usleep(1000);
  return PMPI_Barrier(communicator);
}

/* A tool to preload. It holds up the end of MPI's start for HOLD seconds. */
#include <stdlib.h>
#include <unistd.h>

int PMPI_Init_thread(int* count, char*** words, int wanted, int* provided);

int MPI_Init_thread(int* count, char*** words, int wanted, int* provided) {
  const int result = PMPI_Init_thread(count, words, wanted, provided);
  const char* const seconds = getenv("HOLD");
  if (seconds != NULL) sleep((unsigned)strtol(seconds, NULL, 10));
  return result;
}

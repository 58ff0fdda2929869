#include "openmp_module.h"

#include <omp.h>

static int run(int count, void (*body)(int thread, const void* context), const void* context) {
  int given = 0;
  omp_set_dynamic(0);
#pragma omp parallel num_threads(count)
  {
    if (omp_get_thread_num() == 0) given = omp_get_num_threads();
    if (omp_get_num_threads() == count) body(omp_get_thread_num(), context);
  }
  /* Without a pause the threads would go on spinning, on other ranks' CPUs. */
  omp_pause_resource_all(omp_pause_soft);
  return given;
}

/* Any parallel region ends the pause. Otherwise LLVM's runtime, under the active wait policy, waits
 * at exit for threads that it never wakes. */
__attribute__((destructor)) static void end_pause(void) {
  volatile int thread = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) thread = thread + 1;
}

static void wait_for_all(void) {
#pragma omp barrier
}

const struct OpenMpModule barrier_bench_openmp = {run, wait_for_all};

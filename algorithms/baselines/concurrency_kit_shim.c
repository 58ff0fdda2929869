#include "concurrency_kit_shim.h"

#include <ck_barrier.h>
#include <stdlib.h>

typedef ck_barrier_dissemination_flag_t Flag;

struct ShimDissemination {
  ck_barrier_dissemination_state_t state;
  ck_barrier_dissemination_t ranks[];
};

void shim_centralized_wait(void* shared, unsigned* sense, unsigned ranks) {
  ck_barrier_centralized(shared, (ck_barrier_centralized_state_t*)sense, ranks);
}

size_t shim_dissemination_bytes(unsigned ranks) {
  return ck_barrier_dissemination_size(ranks) * sizeof(Flag);
}

/* Each flag points to its partner's, and processes map shared memory at different addresses. So a
 * rank has the Kit wire a private model of all flags, and carries over only its own pointers. */
struct ShimDissemination* shim_dissemination_make(void* const* shared, unsigned rank,
                                                  unsigned ranks) {
  const size_t flags_per_rank = ck_barrier_dissemination_size(ranks);
  struct ShimDissemination* barrier = calloc(1, sizeof *barrier + ranks * sizeof barrier->ranks[0]);
  Flag* model = calloc(ranks * flags_per_rank + 1, sizeof(Flag));
  Flag** rows = (Flag**)calloc(ranks, sizeof(Flag*));
  if (barrier != NULL && model != NULL && rows != NULL) {
    for (unsigned each = 0; each < ranks; ++each) rows[each] = model + each * flags_per_rank;
    ck_barrier_dissemination_init(barrier->ranks, rows, ranks);

    Flag* mine = shared[rank];
    for (size_t index = 0; index < flags_per_rank; ++index) {
      const size_t target = (size_t)((Flag*)rows[rank][index].pflag - model);
      mine[index].pflag = &((Flag*)shared[target / flags_per_rank])[target % flags_per_rank].tflag;
    }
    for (int parity = 0; parity < 2; ++parity) {
      barrier->ranks[rank].flags[parity] = mine + (barrier->ranks[rank].flags[parity] - rows[rank]);
    }
    ck_barrier_dissemination_subscribe(barrier->ranks, &barrier->state);
    barrier->state.tid = rank;
  } else {
    free(barrier);
    barrier = NULL;
  }
  free((void*)rows);
  free(model);
  return barrier;
}

void shim_dissemination_wait(struct ShimDissemination* barrier) {
  ck_barrier_dissemination(barrier->ranks, &barrier->state);
}

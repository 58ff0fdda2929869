/* Concurrency Kit's barrier header is not valid C++, so its barriers are reached through C. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `shared` is two zeroed words, and `sense` is a private word that starts at zero. */
void shim_centralized_wait(void* shared, unsigned* sense, unsigned ranks);

struct ShimDissemination;

/* Of shared memory, for each rank. */
size_t shim_dissemination_bytes(unsigned ranks);
/* `shared` holds each rank's zeroed memory. Returns null if out of memory; free() the result. */
struct ShimDissemination* shim_dissemination_make(void* const* shared, unsigned rank,
                                                  unsigned ranks);
void shim_dissemination_wait(struct ShimDissemination* barrier);

#ifdef __cplusplus
}
#endif

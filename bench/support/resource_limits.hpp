// The limits that a user's program has set itself. Going past one would end that program.
#pragma once

#include <cstddef>

namespace barrier_bench::internal {

/// Throws Error if the kernel would answer a file of that size with SIGXFSZ.
void require_file_size_allowed(std::size_t bytes);

/// Whether limits on memory leave room for a set-up, a race or a profile's next step among so many
/// ranks. Ask before such a step: a rank that ran out inside one would leave the others waiting.
bool has_spare_memory(int ranks);

}  // namespace barrier_bench::internal

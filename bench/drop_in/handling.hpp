// Who runs a communicator's barrier, and why.
#pragma once

#include <cstdint>

namespace barrier_bench::internal::drop_in {

/// Every value but `replaced` is a reason why the library runs it.
enum class Handling : std::uint8_t {
  replaced,
  /// The barrier would have been replaced, but for `-a mpi-barrier`.
  not_asked,
  too_early,
  one_rank,
  one_rank_per_node,
  intercommunicator,
  other_job,
  library_won,
  failed,
};

}  // namespace barrier_bench::internal::drop_in

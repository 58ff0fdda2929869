// Lets ranks notice that one of them has died. Not every launcher ends the others: srun does not.
#pragma once

#include <optional>
#include <thread>

#include "benchmark/launch/control_block.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal {

/// Each rank holds a robust mutex in the control block, which the kernel marks if its owner dies.
/// So only deaths on the same node are seen. If rank 0 dies, the ranks there abort the launch.
class DeathWatch {
 public:
  /// Collective. Destroying it sleeps until rank 0 has destroyed its own.
  DeathWatch(const Communicators& world, ControlBlock control_block);
  DeathWatch(const DeathWatch&) = delete;
  DeathWatch& operator=(const DeathWatch&) = delete;
  ~DeathWatch();

  /// For rank 0's watchdog. Makes no MPI call.
  [[nodiscard]] std::optional<int> dead_rank() const;

 private:
  const Communicators& world_;
  ControlBlock control_block_;
  std::jthread lookout_;
};

}  // namespace barrier_bench::internal

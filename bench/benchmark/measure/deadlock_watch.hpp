// Finds out within a second or two that a barrier over shared memory is deadlocked, so that the
// launch can go on. A slow barrier is not mistaken for one: a deadlock needs every rank to be
// polling, and nothing to change.
#pragma once

#include <span>
#include <string>

#include "benchmark/launch/control_block.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

class DeadlockWatch {
 public:
  /// One rank's watch, during the order with that `serial`. `memory` has the barrier's words.
  DeadlockWatch(ControlBlock control_block, const Seating& team, int rank, std::uint32_t serial,
                std::span<const std::byte> memory);
  DeadlockWatch(const DeadlockWatch&) = delete;
  DeadlockWatch& operator=(const DeadlockWatch&) = delete;
  ~DeadlockWatch();

  /// Called by a rank that has just polled in vain, outside the barrier.
  void note_idle_poll() const;
  /// Called by a rank that has just polled in vain inside the barrier. Returns the ranks that are
  /// stuck there, once that is certain.
  std::vector<int> stuck_ranks();

 private:
  struct Snapshot {
    std::int64_t taken_ns = 0;
    std::vector<std::int64_t> idle_polls{};
    std::vector<std::int64_t> episodes{};
    std::size_t digest = 0;
  };

  [[nodiscard]] Snapshot snapshot() const;
  /// Whether nothing has changed between two snapshots, although each waiting rank has polled.
  [[nodiscard]] bool is_still_since(const Snapshot& earlier, const Snapshot& now) const;

  ControlBlock control_block_;
  const Seating& team_;
  int rank_;
  std::uint32_t serial_;
  std::span<const std::byte> memory_;
  Snapshot latest_;
  int still_spans_ = 0;
};

}  // namespace barrier_bench::internal

// Finds out within a second or two that a barrier over shared memory is deadlocked, so that the
// launch can go on. A slow barrier is none: that takes every rank looking, and nothing changing.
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

  /// For a rank that has just looked in vain for what it awaits.
  void note_look() const;
  /// The same inside the barrier. Returns the ranks that are stuck there, once that is certain.
  std::vector<int> stuck_ranks();

 private:
  struct Snapshot {
    std::int64_t taken_ns = 0;
    std::vector<std::int64_t> looks{};
    std::vector<std::int64_t> episodes{};
    std::size_t digest = 0;
  };

  [[nodiscard]] Snapshot snapshot() const;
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

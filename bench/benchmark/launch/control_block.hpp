// What the ranks of one node tell each other outside MPI.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "barrier_bench/word.hpp"

namespace barrier_bench::internal {

/// A view of zeroed shared memory, indexed by world rank.
class ControlBlock {
 public:
  /// The longest cache line of any processor so far.
  static constexpr std::size_t longest_line = 256;

  /// The notices of one kind that a late rank has been sent. See Mailbox.
  struct Inbox {
    std::atomic<int> count;
    std::atomic<int> latest_sender;
  };

  struct Entry {
    /// Rung by rank 0 with every order, to wake a rank that sat a case out.
    alignas(longest_line) Word doorbell;
    /// Which barrier of the current order the rank is in, from 1; else 0. For the watchdog.
    std::atomic<std::int64_t> inside;
    /// For DeadlockWatch: how often the rank has polled in vain, and the latest order that it has
    /// finished.
    std::atomic<std::int64_t> idle_polls;
    std::atomic<std::uint32_t> finished_order;
    /// Held for as long as the rank lives. See DeathWatch.
    pthread_mutex_t lifeline;
    alignas(longest_line) std::array<Inbox, 2> inboxes;
    /// Plain data for the checks, which only the barrier under test orders.
    alignas(longest_line) volatile std::uint64_t even_note;
    volatile std::uint64_t odd_note;

    volatile std::uint64_t& note(std::int64_t episode) {
      return episode % 2 == 0 ? even_note : odd_note;
    }
  };

  static std::size_t bytes(int ranks) {
    return sizeof(Entry) * static_cast<std::size_t>(ranks + 1);
  }

  explicit ControlBlock(std::byte* memory) : memory_(memory) {}

  Entry& operator[](int rank) const { return reinterpret_cast<Entry*>(memory_)[rank + 1]; }

  /// The latest order in which a check has found a fault.
  [[nodiscard]] std::atomic<std::uint32_t>& failed_order() const {
    return *reinterpret_cast<std::atomic<std::uint32_t>*>(memory_);
  }

 private:
  std::byte* memory_;
};

/// Marks a rank as inside a barrier for as long as it lives.
class Inside {
 public:
  Inside(ControlBlock::Entry& entry, std::int64_t episode) : entry_(entry) {
    entry_.inside.store(episode + 1, std::memory_order_relaxed);
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { entry_.inside.store(0, std::memory_order_relaxed); }

 private:
  ControlBlock::Entry& entry_;
};

}  // namespace barrier_bench::internal

// How a rank passes the time in a barrier.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "barrier_bench/waiter.hpp"

namespace barrier_bench::internal {

enum class Wait : std::uint8_t {
  spin,
  yield,
  sleep,
  /// For applications: keeps MPI progressing as promptly as the library's barrier does, and yields
  /// now and then, since it cannot know who else wants the CPU.
  adaptive,
  /// The same, and then sleeps for a small share of the time waited so far.
  nap,
};

inline bool is_for_applications(Wait wait) { return wait == Wait::adaptive || wait == Wait::nap; }

/// This number of rests takes some ten microseconds, so that few waits end while their rank is in
/// the kernel. A rest is what a waiter does between polls besides pausing.
inline constexpr std::uint32_t rests_between_yields = 512;

/// Yields or naps if the wait has lasted long enough. `adaptive` and `nap` call it between two
/// calls of MPI's progress.
void give_way(Wait wait, bool crowded, Waited& waited, Word* bell = nullptr);

/// Sets how long this thread sleeps at most under `sleep`; nothing restores the default. A check
/// makes it long, so that a missing wake shows.
void set_sleep_timeout(std::optional<std::int64_t> ns);

/// A way of polling. No one way wins on both cores that share a cache and those that do not.
struct Poll {
  /// With `rmw` and `prefetch` the waiter takes the cache line for writing. That saves a transfer
  /// if it stores to the line next, and costs some if others only want to read it.
  enum class Read { load, prefetch, rmw };

  std::string name = "load";
  Read read = Read::load;
  /// Pause instructions between two polls.
  std::uint32_t pauses = 1;
  /// The gap between the first few polls, in ticks of a few processor cycles, which are finer than
  /// a pause.
  std::uint32_t ticks = 0;
};

/// The values of the parameter `poll`.
const std::vector<Poll>& all_polls();
const Poll& poll_named(const std::string& name);

/// All that decides how a Waiter waits.
struct Waiting {
  Wait wait = Wait::spin;
  /// The ranks are known to outnumber their CPUs.
  bool crowded = false;
  Poll poll{};
  /// Called now and then while spinning, at every yield, and after every sleep that timed out.
  std::function<void()> progress = [] {};
  /// Under `sleep`, each word has a count of its sleepers so many bytes further on. Then a store
  /// that nobody awaits makes no system call.
  std::ptrdiff_t sleepers_offset = 0;
  /// Under `nap`, a node's ranks sleep on this word. A rank that wakes and finds its flag changed
  /// wakes the others through it, or else each step of the barrier would wait for another nap to
  /// end.
  Word* bell = nullptr;

  /// Whether a waiter keeps its CPU, at least at first.
  [[nodiscard]] bool spins() const {
    return wait == Wait::spin || (is_for_applications(wait) && !crowded);
  }
};

}  // namespace barrier_bench::internal

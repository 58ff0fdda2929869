// What word.hpp stands for when `verify` builds a barrier for the model checker. Each access names
// the line that it came from, so that a failure can name it too.
#pragma once

#include <atomic>
#include <cstdint>
#include <source_location>

namespace barrier_bench {

class Word {
 public:
  /// A default argument, which notes the line of the call.
  struct Caller {
    Caller(std::source_location at = std::source_location::current()) : line(at) {}
    std::source_location line;
  };
  /// Called by the Waiter, so that its accesses are attributed to the line that called it.
  static void note(Caller caller);

  explicit Word(std::uint32_t value);

  [[nodiscard]] std::uint32_t load(std::memory_order order, Caller caller = {}) const;
  void store(std::uint32_t value, std::memory_order order, Caller caller = {}) const;
  void store_after_fence(std::uint32_t value, std::memory_order order, Caller caller = {}) const {
    store(value, order, caller);
  }
  std::uint32_t fetch_add(std::uint32_t amount, std::memory_order order, Caller caller = {}) const;
  std::uint32_t fetch_or(std::uint32_t bits, std::memory_order order, Caller caller = {}) const;
  std::uint32_t exchange(std::uint32_t value, std::memory_order order, Caller caller = {}) const;
  bool compare_exchange(std::uint32_t& expected, std::uint32_t value, std::memory_order order,
                        Caller caller = {}) const;
  [[nodiscard]] std::uint32_t load_by_adding(std::memory_order order, Caller caller = {}) const {
    return fetch_add(0, order, caller);
  }
  void prefetch_for_write() const {}

  bool sleep_while(std::uint32_t value, std::int64_t timeout_ns, Caller caller = {}) const;
  void wake_sleepers() const;

 private:
  /// An index into the model's own table, which keeps a Word as small as the real one.
  std::uint32_t index_;
};

void fence_processor();
void pause_processor();
void yield_processor();

}  // namespace barrier_bench

// Stands in for the real word.hpp. Each access names the line that it came from, so that a test
// can weaken that line's ordering without touching the source.
#pragma once

#include <atomic>
#include <cstdint>
#include <source_location>

namespace barrier_bench {

class Word {
 public:
  using Line = std::source_location;

  explicit Word(std::uint32_t value);

  [[nodiscard]] std::uint32_t load(std::memory_order order, Line line = Line::current()) const;
  void store(std::uint32_t value, std::memory_order order, Line line = Line::current()) const;
  void store_after_fence(std::uint32_t value, std::memory_order order,
                         Line line = Line::current()) const {
    store(value, order, line);
  }
  std::uint32_t fetch_add(std::uint32_t amount, std::memory_order order,
                          Line line = Line::current()) const;
  std::uint32_t fetch_or(std::uint32_t bits, std::memory_order order,
                         Line line = Line::current()) const;
  std::uint32_t exchange(std::uint32_t value, std::memory_order order,
                         Line line = Line::current()) const;
  bool compare_exchange(std::uint32_t& expected, std::uint32_t value, std::memory_order order,
                        Line line = Line::current()) const;
  [[nodiscard]] std::uint32_t load_by_adding(std::memory_order order,
                                             Line line = Line::current()) const {
    return fetch_add(0, order, line);
  }
  void prefetch_for_write() const {}

  /// It never times out, so a lost wake-up is a deadlock.
  [[nodiscard]] bool sleep_while(std::uint32_t value, std::int64_t timeout_ns) const;
  void wake_sleepers() const;

 private:
  /// Into the model's own table, which keeps a Word as small as the real one.
  std::uint32_t index_;
};

/// The model has no streaming stores, and the barriers must be right without it.
inline void fence_processor() {}
void pause_processor();
void yield_processor();

}  // namespace barrier_bench

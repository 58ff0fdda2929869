// All that shared-memory barriers ask of the processor and the kernel.
#pragma once

#ifdef BARRIER_BENCH_MODEL_CHECKER
#include "barrier_bench/modelled_word.hpp"
#else

#include <atomic>
#include <cstdint>

namespace barrier_bench {

/// 32 atomic bits in memory that processes share.
class Word {
 public:
  /// Only the model checker has a use for Caller and note(), to name the line that called the
  /// Waiter.
  struct Caller {};
  static void note(Caller /*caller*/) {}

  explicit Word(std::uint32_t value) : value_(value) {}

  [[nodiscard]] std::uint32_t load(std::memory_order order) const { return value_.load(order); }
  /// A release here orders streaming stores too, which on x86 that of C++ does not.
  void store(std::uint32_t value, std::memory_order order) {
#if defined(__x86_64__)
    if (order != std::memory_order_relaxed) __builtin_ia32_sfence();
#endif
    store_after_fence(value, order);
  }
  /// A store without that fence, for a rank that has called fence_processor() since it entered the
  /// barrier.
  void store_after_fence(std::uint32_t value, std::memory_order order) {
    value_.store(value, order);
  }
  std::uint32_t fetch_add(std::uint32_t amount, std::memory_order order) {
    return value_.fetch_add(amount, order);
  }
  std::uint32_t fetch_or(std::uint32_t bits, std::memory_order order) {
    return value_.fetch_or(bits, order);
  }
  std::uint32_t exchange(std::uint32_t value, std::memory_order order) {
    return value_.exchange(value, order);
  }
  /// As std::atomic's compare_exchange_strong: if it fails, `expected` gets what the word holds.
  bool compare_exchange(std::uint32_t& expected, std::uint32_t value, std::memory_order order) {
    return value_.compare_exchange_strong(expected, value, order);
  }

  /// A load that takes the cache line for writing: an add of a zero that the compiler cannot see,
  /// since it may turn fetch_add(0) into a plain load.
  [[nodiscard]] std::uint32_t load_by_adding(std::memory_order order) {
    std::uint32_t zero = 0;
    asm("" : "+r"(zero));
    return value_.fetch_add(zero, order);
  }

  void prefetch_for_write() const {
#if defined(__x86_64__)
    asm volatile("prefetchw %0" : : "m"(value_));  // The builtin needs -mprfchw to emit it.
#else
    __builtin_prefetch(&value_, 1);
#endif
  }

  /// Sleeps if the word still holds `value`, until woken. Returns false if the time ran out.
  bool sleep_while(std::uint32_t value, std::int64_t timeout_ns);
  void wake_sleepers();

 private:
  std::atomic<std::uint32_t> value_;
};

/// Orders all earlier stores, streaming ones too, before all that follows.
inline void fence_processor() {
#if defined(__x86_64__)
  asm volatile("lock orl $0, (%%rsp)" ::: "memory", "cc");  // Cheaper than mfence.
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

/// The processor's hint that this is a spin loop.
inline void pause_processor() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");  // `yield` does nothing on cores without threads.
#endif
}

void yield_processor();

}  // namespace barrier_bench

#endif

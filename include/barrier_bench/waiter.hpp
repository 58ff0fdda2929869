// Waiting on a word and announcing a change to it, in the way that the user chose.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "barrier_bench/word.hpp"

namespace barrier_bench {

namespace internal {
struct Waiting;
enum class Wait : std::uint8_t;

/// How long one wait has lasted.
struct Waited {
  std::uint32_t rests = 0;
  bool progressed_last = false;
  bool has_napped = false;
  /// The value of the bell that wakes napping ranks, when this rank last read it.
  std::uint32_t rings = 0;
  std::int64_t since_ns = 0;
  std::int64_t awake_until_ns = 0;
};
}  // namespace internal

/// `value >= target` for counts that wrap around.
constexpr bool reached(std::uint32_t value, std::uint32_t target) {
  return static_cast<std::int32_t>(value - target) >= 0;
}

class Waiter {
 public:
  explicit Waiter(const internal::Waiting& waiting);

  /// Returns once `done(value of word)` holds, with acquire ordering. Keeps MPI progressing.
  template <class Predicate>
  void await_until(Word& word, Predicate done, Word::Caller caller = {}) const {
    Word::note(caller);
    // The first look is a plain load: it is free if this rank has just written to the line.
    const std::uint32_t seen = word.load(std::memory_order_acquire);
    if (!done(seen)) poll_until(word, seen, done);
  }

  /// Returns once `word` has reached `target`.
  void await(Word& word, std::uint32_t target, Word::Caller caller = {}) const {
    await_until(word, [target](std::uint32_t value) { return reached(value, target); }, caller);
  }

  /// Stores with release ordering, and wakes whoever awaits `word`.
  void publish(Word& word, std::uint32_t value, Word::Caller caller = {}) const {
    Word::note(caller);
    word.store(value, std::memory_order_release);
    wake(word);
  }

  /// Wakes the ranks that sleep on `word`. Call it after ending a wait other than by publish().
  void wake(Word& word) const {
    if (sleepers_offset_ != 0) wake_sleepers(word);
  }

 private:
  /// Polls until `done` holds. It is out of line, so that a rank which need not wait saves no
  /// registers: an atomic add would have to wait for those stores.
  template <class Predicate>
  [[gnu::noinline]] void poll_until(Word& word, std::uint32_t seen, Predicate done) const {
    std::uint32_t polls = 0;
    internal::Waited waited;
    do {
      Word* at = &word;
      if (polls >= spins_between_rests_) {
        polls = rest(word, seen, waited);
      } else if (polls++ < quick_polls_) {
        at += zero_after_gap(seen);
      } else {
        for (std::uint32_t left = pauses_; left > 0; --left) pause_processor();
      }
      seen = look_at(*at);
    } while (!done(seen));
  }

  std::uint32_t look_at(Word& word) const {
    if (adds_) return word.load_by_adding(std::memory_order_acquire);
    if (prefetches_) word.prefetch_for_write();
    return word.load(std::memory_order_acquire);
  }

  /// Returns zero, after a short delay that the next read then depends on. Each multiplication
  /// needs the one before, so the delay is the same wherever the code lies and whatever the
  /// processor predicts. An empty loop's is not.
  [[nodiscard]] std::size_t zero_after_gap(std::size_t seen) const {
    for (std::uint32_t left = multiplications_; left > 0; --left) {
      seen *= seen;
      asm("" : "+r"(seen));
    }
    std::size_t zero = 0;
    asm("" : "+r"(zero));
    return seen & zero;
  }

  /// Between spells of spinning: calls MPI's progress, yields or sleeps. Returns the count of polls
  /// to go on from.
  std::uint32_t rest(Word& word, std::uint32_t seen, internal::Waited& waited) const;
  /// Sleeps while `word` holds `seen`. Returns false if the time ran out.
  bool sleep(Word& word, std::uint32_t seen) const;
  void wake_sleepers(Word& word) const;

  std::uint32_t spins_between_rests_ = 0;
  std::uint32_t pauses_;
  std::uint32_t multiplications_;
  std::uint32_t quick_polls_;
  bool adds_;
  bool prefetches_;
  bool crowded_;
  internal::Wait wait_;
  std::ptrdiff_t sleepers_offset_;
  Word* bell_;
  std::function<void()> progress_;
};

}  // namespace barrier_bench

// When a rank in a program's barrier calls MPI's progress. A waiter does so anyway, but a rank that
// always arrives last never waits, and one that was off its CPU may find the barrier over. The
// library's barrier would take in what others have sent to that rank all the same.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/execute/waiting.hpp"
#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal {

class ProgressPace {
 public:
  /// No two looks at the clock are more episodes apart, and one follows each multiple of this.
  static constexpr std::uint64_t longest_stride = 64;

  /// A node's ranks share `alarm`, which may hold anything at first.
  ProgressPace(std::function<void()> progress, Word& alarm, bool crowded, Clock clock = now_ns)
      : alarm_(alarm), crowded_(crowded), progress_(std::move(progress)), clock_(clock) {}

  /// Those that this rank has left.
  [[nodiscard]] std::uint64_t episodes() const { return episode_; }

  void while_waiting() {
    if (std::exchange(waited_in_, episode_) != episode_) calls_at_entry_ = calls_;
    if (calls_++ % 16 == 0) progressed_ns_ = clock_();
    progress_();
    if (has_yielded()) look_after_ = episode_;
    if (calls_ - calls_at_entry_ == rests_between_yields) note_long_wait();
  }

  /// Ends an episode, and tells whether look_at_clock() must follow. In a tight loop, each
  /// instruction here delays the next barrier.
  bool leaves_with_a_look() {
    const std::uint64_t left = episode_++;
    return left == look_after_ || is_alarmed(left);
  }

  /// Until the next look: one is due at the latest when this rank has left so many episodes.
  void look_after(std::uint64_t episodes) {
    if (episodes > episode_) look_after_ = std::min(look_after_, episodes - 1);
  }

  /// That costs about a barrier, so it is done less often while barriers follow each other closely,
  /// and by all ranks after the same ones.
  void look_at_clock() {
    const bool has_waited = waited_in_ == episode_ - 1;
    look_after_ = episode_;
    if (has_waited && !has_yielded()) return;

    const std::int64_t now = clock_();
    fit_stride(now - std::exchange(looked_ns_, now));
    if (is_alarmed(episode_ - 1)) stride_ = 1;
    look_after_ |= stride_ - 1;
    if (!is_due(now)) return;
    const std::int64_t absent_ns = now - std::exchange(progressed_ns_, now);
    // One call takes in only some of a backlog. But the last rank's time is everybody's.
    const std::int64_t calls =
        absent_ns / (has_waited && !crowded_ ? interval_ns : 100 * interval_ns);
    for (auto left = std::clamp<std::int64_t>(calls, 1, 8); left > 0; --left) progress_();
  }

 private:
  static constexpr std::int64_t interval_ns = 10'000;
  /// On a shared CPU a call may yield, as Open MPI's does, and then costs all ranks a whole
  /// barrier.
  static constexpr std::int64_t crowded_interval_ns = 1'000'000;
  static constexpr std::uint64_t tight_stride = 16;

  /// After a tight loop, the late rank would not look at its clock for many more of its long steps.
  void note_long_wait() {
    if (episode_ - std::exchange(waited_long_in_, episode_) >= tight_stride)
      alarm_.store(static_cast<std::uint32_t>(episode_), std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_alarmed(std::uint64_t episode) const {
    return alarm_.load(std::memory_order_relaxed) == static_cast<std::uint32_t>(episode);
  }

  [[nodiscard]] bool has_yielded() const {
    return crowded_ || calls_ - calls_at_entry_ >= rests_between_yields;
  }

  /// In a tight loop or a crowd, all ranks go by the intervals of their common clock, and so lose
  /// their time in the same episodes. Elsewhere that would often add a call to a late arrival.
  [[nodiscard]] bool is_due(std::int64_t now) const {
    if (crowded_) return now / crowded_interval_ns != progressed_ns_ / crowded_interval_ns;
    return stride_ >= tight_stride ? now / interval_ns != progressed_ns_ / interval_ns
                                   : now - progressed_ns_ > interval_ns;
  }

  /// As many barriers as fit in an interval, going by the time since the last look.
  void fit_stride(std::int64_t elapsed_ns) {
    if (2 * elapsed_ns <= interval_ns) stride_ = std::min(2 * stride_, longest_stride);
    for (; elapsed_ns > interval_ns && stride_ > 1; elapsed_ns /= 2) stride_ /= 2;
  }

  std::uint64_t episode_ = 0;
  std::uint64_t look_after_ = 0;
  /// The latest episode in which a rank waited long, after many in which it did not.
  Word& alarm_;
  std::uint64_t stride_ = 1;
  std::uint64_t waited_in_ = ~std::uint64_t{0};
  std::uint64_t waited_long_in_ = 0;
  std::uint32_t calls_ = 0;
  std::uint32_t calls_at_entry_ = 0;
  bool crowded_;
  std::int64_t looked_ns_ = 0;
  std::int64_t progressed_ns_ = 0;
  std::function<void()> progress_;
  Clock clock_;
};

}  // namespace barrier_bench::internal

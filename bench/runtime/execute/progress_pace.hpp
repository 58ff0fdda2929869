// When a rank in a program's barrier calls MPI's progress. A waiter does so anyway, but a rank that
// always arrives last never waits, and one that was off its CPU may find the barrier over. The
// library's barrier would take in what others have sent to that rank all the same.
//
// So a rank checks the clock after some episodes, and calls progress if it has not done so lately.
// The stride is the number of episodes from one check to the next.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/execute/waiting.hpp"
#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal {

class ProgressPace {
 public:
  /// Checks are at most so many episodes apart, and one follows each multiple of this.
  static constexpr std::uint64_t longest_stride = 64;

  /// A node's ranks share `alarm`, which may hold anything at first.
  ProgressPace(std::function<void()> progress, Word& alarm, bool crowded, Clock clock = now_ns)
      : alarm_(alarm), crowded_(crowded), progress_(std::move(progress)), clock_(clock) {}

  /// The number of episodes that this rank has ended.
  [[nodiscard]] std::uint64_t episodes() const { return episode_; }

  /// Calls MPI's progress for a rank that waits, and notes that it has.
  void while_waiting() {
    if (std::exchange(waited_in_, episode_) != episode_) calls_at_entry_ = calls_;
    if (calls_++ % 16 == 0) progressed_ns_ = clock_();
    progress_();
    if (has_yielded()) next_check_after_ = episode_;
    if (calls_ - calls_at_entry_ == rests_between_yields) note_long_wait();
  }

  /// Counts an episode, and returns whether progress_if_overdue() must follow. In a tight loop,
  /// each instruction here delays the next barrier.
  bool end_episode() {
    const std::uint64_t left = episode_++;
    return left == next_check_after_ || is_alarmed(left);
  }

  /// Brings the next check forward, so that it comes at the latest when `episodes` have ended.
  void check_no_later_than(std::uint64_t episodes) {
    if (episodes > episode_) next_check_after_ = std::min(next_check_after_, episodes - 1);
  }

  /// Reads the clock, calls progress if that is overdue, and plans the next check. A check costs
  /// about one barrier, so it is rarer while barriers follow each other closely, and all ranks make
  /// it after the same episodes.
  void progress_if_overdue() {
    const bool has_waited = waited_in_ == episode_ - 1;
    next_check_after_ = episode_;
    if (has_waited && !has_yielded()) return;

    const std::int64_t now = clock_();
    fit_stride(now - std::exchange(checked_ns_, now));
    if (is_alarmed(episode_ - 1)) stride_ = 1;
    next_check_after_ |= stride_ - 1;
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

  /// Raises the alarm, which makes all ranks check after this episode. After a tight loop the late
  /// rank has a long stride, and would otherwise not check for many more of its slow steps.
  void note_long_wait() {
    if (episode_ - std::exchange(waited_long_in_, episode_) >= tight_stride)
      alarm_.store(static_cast<std::uint32_t>(episode_), std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_alarmed(std::uint64_t episode) const {
    return alarm_.load(std::memory_order_relaxed) == static_cast<std::uint32_t>(episode);
  }

  /// Whether the latest wait may have given the CPU up, so that any time may have passed.
  [[nodiscard]] bool has_yielded() const {
    return crowded_ || calls_ - calls_at_entry_ >= rests_between_yields;
  }

  /// Whether progress is overdue. In a tight loop or on shared CPUs, all ranks go by fixed
  /// intervals of their common clock, and so lose their time in the same episodes. Elsewhere that
  /// would often add a call to a late arrival.
  [[nodiscard]] bool is_due(std::int64_t now) const {
    if (crowded_) return now / crowded_interval_ns != progressed_ns_ / crowded_interval_ns;
    return stride_ >= tight_stride ? now / interval_ns != progressed_ns_ / interval_ns
                                   : now - progressed_ns_ > interval_ns;
  }

  /// Makes the stride as many barriers as fit in an interval, going by the time since the last
  /// check.
  void fit_stride(std::int64_t elapsed_ns) {
    if (2 * elapsed_ns <= interval_ns) stride_ = std::min(2 * stride_, longest_stride);
    for (; elapsed_ns > interval_ns && stride_ > 1; elapsed_ns /= 2) stride_ /= 2;
  }

  std::uint64_t episode_ = 0;
  std::uint64_t next_check_after_ = 0;
  /// The latest episode in which a rank waited long, after many in which it did not.
  Word& alarm_;
  std::uint64_t stride_ = 1;
  /// The latest episodes in which this rank waited at all, and waited long.
  std::uint64_t waited_in_ = ~std::uint64_t{0};
  std::uint64_t waited_long_in_ = 0;
  /// Calls of while_waiting(): in all, and before the latest wait began.
  std::uint32_t calls_ = 0;
  std::uint32_t calls_at_entry_ = 0;
  bool crowded_;
  std::int64_t checked_ns_ = 0;
  std::int64_t progressed_ns_ = 0;
  std::function<void()> progress_;
  Clock clock_;
};

}  // namespace barrier_bench::internal

// What surrounds an algorithm inside a program: it keeps MPI progressing, and may be exchanged.
#pragma once

#include "barrier_bench/team.hpp"
#include "runtime/execute/progress_pace.hpp"

namespace barrier_bench::internal {

class ProgramBarrier final : public SplittableBarrier {
 public:
  explicit ProgramBarrier(ProgressPace pace) : pace_(std::move(pace)) {}

  /// What the waiters inside must call.
  std::function<void()> progress() {
    return [this] { pace_.while_waiting(); };
  }

  void wrap(std::unique_ptr<Barrier> inner) {
    inner_ = std::move(inner);
    phases_ = inner_->split_form();
  }

  /// All ranks call it after the same episode, and it may wrap another barrier. Split-phase use may
  /// not block, so it waits for an episode that is whole.
  void review_after(std::uint64_t barriers, std::function<void()> review) {
    review_at_ = pace_.episodes() + barriers;
    review_ = std::move(review);
    pace_.look_after(review_at_);
  }

  SplittableBarrier* split_form() override { return phases_ != nullptr ? this : nullptr; }

  void wait() override;
  /// The same, for a caller that counts nanoseconds.
  void pass() {
    inner_->wait();
    if (pace_.leaves_with_a_look()) [[unlikely]]
      look_and_review();
  }

  void arrive() override { phases_->arrive(); }

  bool test() override {
    const bool passed = phases_->test();
    passed ? leave_split() : pace_.while_waiting();
    return passed;
  }

  void complete() override {
    phases_->complete();
    leave_split();
  }

 private:
  /// Returns whether a review is due.
  bool look() {
    pace_.look_at_clock();
    pace_.look_after(review_at_);
    return pace_.episodes() == review_at_;
  }

  void leave_split() {
    if (pace_.leaves_with_a_look() && look()) pace_.look_after(++review_at_);
  }

  void look_and_review();

  std::unique_ptr<Barrier> inner_;
  ProgressPace pace_;
  SplittableBarrier* phases_ = nullptr;
  /// A count that has passed means never.
  std::uint64_t review_at_ = 0;
  std::function<void()> review_;
};

}  // namespace barrier_bench::internal

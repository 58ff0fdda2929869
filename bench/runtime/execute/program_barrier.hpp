// Wraps a barrier that runs inside a user's program. The wrapper keeps MPI progressing, and lets
// `tuned` exchange the barrier inside.
#pragma once

#include "barrier_bench/team.hpp"
#include "runtime/execute/progress_pace.hpp"

namespace barrier_bench::internal {

class ProgramBarrier final : public SplittableBarrier {
 public:
  explicit ProgramBarrier(ProgressPace pace) : pace_(std::move(pace)) {}

  /// The function that the inner barrier's Waiter must call for MPI's progress.
  std::function<void()> progress() {
    return [this] { pace_.while_waiting(); };
  }

  void wrap(std::unique_ptr<Barrier> inner) {
    inner_ = std::move(inner);
    phases_ = inner_->split_form();
  }

  /// Has all ranks call `review` after the same episode, `barriers` from now. `review` may wrap
  /// another barrier. Split-phase calls must not block, so they put it off until an episode is
  /// passed whole.
  void review_after(std::uint64_t barriers, std::function<void()> review) {
    review_at_ = pace_.episodes() + barriers;
    review_ = std::move(review);
    pace_.check_no_later_than(review_at_);
  }

  SplittableBarrier* split_form() override { return phases_ != nullptr ? this : nullptr; }

  void wait() override;
  /// The same as wait(), inline, for a caller that wants to save the virtual call.
  void pass() {
    inner_->wait();
    if (pace_.end_episode()) [[unlikely]]
      check_and_review();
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
  /// Lets the ProgressPace check its clock. Returns whether a review is due.
  bool check() {
    pace_.progress_if_overdue();
    pace_.check_no_later_than(review_at_);
    return pace_.episodes() == review_at_;
  }

  /// Ends a split-phase episode, and puts a due review off by one.
  void leave_split() {
    if (pace_.end_episode() && check()) pace_.check_no_later_than(++review_at_);
  }

  void check_and_review();

  std::unique_ptr<Barrier> inner_;
  ProgressPace pace_;
  SplittableBarrier* phases_ = nullptr;
  /// The count of episodes at which the review is due. One that has passed means never.
  std::uint64_t review_at_ = 0;
  std::function<void()> review_;
};

}  // namespace barrier_bench::internal

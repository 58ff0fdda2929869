// What surrounds an algorithm inside a program: it keeps MPI progressing, and may be exchanged.
#pragma once

#include "barrier_bench/team.hpp"
#include "runtime/execute/progress_pace.hpp"

namespace barrier_bench::internal {

class ProgramBarrier final : public SplittableBarrier {
 public:
  /// A review takes about as long as 250 barriers. Halves may not block, so they have none.
  static constexpr std::uint32_t barriers_per_review = 1 << 16;
  static_assert(barriers_per_review % ProgressPace::longest_stride == 0);
  using Review = std::function<std::unique_ptr<Barrier>()>;

  explicit ProgramBarrier(ProgressPace pace) : pace_(std::move(pace)) {}

  /// What the waiters inside must call.
  std::function<void()> progress() {
    return [this] { pace_.while_waiting(); };
  }

  /// All ranks call `review` after the same episodes, and go on with what it gives, if anything.
  void wrap(std::unique_ptr<Barrier> inner, Review review = [] { return nullptr; }) {
    go_on_with(std::move(inner));
    review_ = std::move(review);
  }

  SplittableBarrier* split_form() override { return halves_ != nullptr ? this : nullptr; }

  void wait() override {
    inner_->wait();
    if (pace_.leaves_with_a_look()) [[unlikely]]
      look_and_review();
  }

  void arrive() override { halves_->arrive(); }

  bool test() override {
    const bool passed = halves_->test();
    passed ? leave_halves() : pace_.while_waiting();
    return passed;
  }

  void complete() override {
    halves_->complete();
    leave_halves();
  }

 private:
  void go_on_with(std::unique_ptr<Barrier> inner) {
    inner_ = std::move(inner);
    halves_ = inner_->split_form();
  }

  void leave_halves() {
    if (pace_.leaves_with_a_look()) pace_.look_at_clock();
  }

  [[gnu::noinline]] void look_and_review() {
    pace_.look_at_clock();
    if (pace_.episodes() % barriers_per_review != 0) return;
    if (std::unique_ptr<Barrier> better = review_()) go_on_with(std::move(better));
  }

  std::unique_ptr<Barrier> inner_;
  ProgressPace pace_;
  SplittableBarrier* halves_ = nullptr;
  Review review_;
};

}  // namespace barrier_bench::internal

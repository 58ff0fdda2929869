// A barrier that owns all that it runs on, for programs other than the benchmark.
#pragma once

#include "runtime/catalogue/assembler.hpp"
#include "runtime/machine/progress.hpp"

namespace barrier_bench::internal {

/// Reads a name for use inside an application. Throws Error if it is unknown, or if that barrier
/// would not keep MPI progressing.
AlgorithmSpec choose_for_application(std::string_view name);

class StandaloneBarrier final : public Barrier {
 public:
  /// Collective, and throws on all ranks. Without `wanted`, it is the first guess, and quick to
  /// make. It never rebinds a rank.
  StandaloneBarrier(std::shared_ptr<const Communicators> ranks,
                    std::shared_ptr<const ProgressEngine> engine,
                    const std::optional<AlgorithmSpec>& wanted, Wait wait, Form form = Form::whole);

  /// Out of line, or GCC takes every barrier for this one, and tests that eight times over.
  void wait() override;
  SplittableBarrier* split_form() override { return barrier_->split_form(); }

  /// The barrier inside, for a caller that counts nanoseconds.
  [[nodiscard]] Barrier& inner() const { return *barrier_; }
  [[nodiscard]] bool stays_on_cpu(Wait wait) const {
    return !team_.oversubscribed && wait != Wait::nap;
  }
  /// With its transport. For `tuned`, the barrier that it chose.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::shared_ptr<const Communicators> ranks_;
  std::shared_ptr<const ProgressEngine> engine_;
  Seating team_;
  std::optional<Assembler> assembler_;
  std::optional<Segment> segment_;
  std::unique_ptr<Barrier> barrier_;
  std::string name_;
};

}  // namespace barrier_bench::internal

// A barrier that owns all that it runs on, for programs other than the benchmark.
#pragma once

#include "runtime/catalogue/assembler.hpp"
#include "runtime/machine/progress.hpp"
#include "runtime/tuning/tuning_file.hpp"

namespace barrier_bench::internal {

/// Reads a name for use inside an application. Throws Error if it is unknown, or if that barrier
/// would not keep MPI progressing.
AlgorithmSpec choose_for_application(std::string_view name);

class StandaloneBarrier final : public Barrier {
 public:
  /// Collective, and throws on all ranks. It never rebinds a rank. `file` may be null.
  /// `node_is_crowded` tells of ranks that share CPUs, of which these may be only a few.
  StandaloneBarrier(std::shared_ptr<const Communicators> ranks,
                    std::shared_ptr<const ProgressEngine> engine, BarrierRequest request,
                    const TuningFile* file, bool node_is_crowded);

  /// Not inline: GCC would guess that every Barrier is this one, and test that guess eight deep.
  void wait() override;
  SplittableBarrier* split_form() override { return barrier_->split_form(); }

  /// The barrier inside, for a caller that wants to save one virtual call.
  [[nodiscard]] Barrier& inner() const { return *barrier_; }
  [[nodiscard]] const Assembler& assembler() const { return assembler_.value(); }

 private:
  std::shared_ptr<const Communicators> ranks_;
  std::shared_ptr<const ProgressEngine> engine_;
  Seating team_;
  std::optional<Assembler> assembler_;
  std::optional<Segment> segment_;
  std::unique_ptr<Barrier> barrier_;
};

}  // namespace barrier_bench::internal

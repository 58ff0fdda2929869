// Whether all ranks have the drop-in, with the same settings. That is settled once for a job, and
// only this step ever deals with a rank that may lack it.
#pragma once

#include <functional>
#include <mutex>

#include "drop_in/roll_call.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal::drop_in {

/// If the ranks do not agree, one of them says why.
class Agreement {
 public:
  /// Answers the roll call, which must happen before MPI starts.
  Agreement();

  /// Collective over the job, which `everybody` gives, at a moment when the program can have
  /// nothing pending. Returns the job's private communicators, if the ranks agree.
  std::optional<Communicators> settle_with(const std::function<MPI_Comm()>& everybody,
                                           bool all_have_started);
  /// Whether the ranks agree, without a call to MPI. Unless settle_with() has run, ask only once
  /// the other ranks have had time to start.
  bool holds();

 private:
  /// Whether the roll call shows that all ranks can use the drop-in. If not, one rank says why.
  bool by_roll_call();

  std::optional<RollCall> roll_call_;
  std::mutex mutex_;
  std::optional<bool> holds_;
};

}  // namespace barrier_bench::internal::drop_in

// One rank's part in checking a barrier on real processes.
#pragma once

#include "benchmark/launch/control_block.hpp"
#include "benchmark/measure/deadlock_watch.hpp"
#include "benchmark/measure/director.hpp"
#include "benchmark/measure/mailbox.hpp"

namespace barrier_bench::internal {

/// All that one rank needs to carry out an order for a check.
struct RankCheck {
  Barrier& barrier;
  /// Whether some of the data that the barrier must order are written by streaming stores.
  bool streams;
  /// Whether a crash inside the barrier is to be taken for the barrier's fault.
  bool may_crash;
  const Order& order;
  const Batch& batch;
  Mailbox& mail;
  std::optional<DeadlockWatch>& watch;
  const Communicators& world;
  ControlBlock control_block;
};

/// Carries out an order for a check. Returns what this rank saw go wrong, if anything. A barrier
/// that has a split form takes two in three episodes split-phase, except in tight loops.
std::string check_barrier(const RankCheck& check);

/// Called from the Waiter's progress function. A barrier that let one rank out early may strand
/// another, so once a check has failed, or the ranks are deadlocked, this throws the rank back into
/// check_barrier().
void leave_failed_check();

}  // namespace barrier_bench::internal

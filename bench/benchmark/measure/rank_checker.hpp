// One rank's part in checking a barrier on real processes.
#pragma once

#include "benchmark/launch/control_block.hpp"
#include "benchmark/measure/director.hpp"
#include "benchmark/measure/mail.hpp"

namespace barrier_bench::internal {

/// Carries out a check_late or check_random order. Returns what this rank saw go wrong, if any.
/// A barrier that has a split form takes two in three episodes split-phase. With `streams`, some of
/// the data that it must order are written by streaming stores.
std::string check_barrier(Barrier& barrier, bool streams, const Order& order, const Batch& batch,
                          Mail& mail, const Communicators& world, ControlBlock control_block);

/// For the progress hook. A barrier that let one rank out early may strand another, so once a
/// check has failed this throws the rank out of the barrier and back into check_barrier().
void leave_if_failed(ControlBlock control_block, std::uint32_t serial);

}  // namespace barrier_bench::internal

// One rank's part in checking a barrier on real processes.
#pragma once

#include "measure/board.hpp"
#include "measure/job.hpp"
#include "measure/order.hpp"

namespace barrier_bench {

/// Carries out a check_late or check_random order. Returns what this rank saw go wrong, if any.
std::string inspect(Barrier& barrier, const Order& order, const Job& job, MPI_Comm team,
                    Board board);

/// For the progress hook. A barrier that let one rank out early may strand another, so once a
/// check has failed this throws the rank out of the barrier and back into inspect().
void leave_if_failed(Board board, std::uint32_t serial);

}  // namespace barrier_bench

// Lets ranks notice that one of them has died. Not every launcher ends the others: srun does not.
#pragma once

#include <optional>
#include <thread>

#include "measure/board.hpp"
#include "measure/job.hpp"

namespace barrier_bench {

/// Each rank holds a robust mutex on the board, which the kernel marks if its owner dies. So only
/// deaths on the same node are seen. If rank 0 dies, the ranks there abort the launch.
class Lifelines {
 public:
  /// Collective. Destroying it sleeps until rank 0 has destroyed its own.
  Lifelines(const Job& job, Board board);
  Lifelines(const Lifelines&) = delete;
  Lifelines& operator=(const Lifelines&) = delete;
  ~Lifelines();

  /// For rank 0's watchdog. Makes no MPI call.
  [[nodiscard]] std::optional<int> dead_rank() const;

 private:
  const Job& job_;
  Board board_;
  std::jthread lookout_;
};

}  // namespace barrier_bench

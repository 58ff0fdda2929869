// Starting and ending MPI, and refusing a launch that would give false numbers.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace barrier_bench {

/// The number of processes that the launcher says it started; 1 without a launcher.
int launched_ranks();

class Launch {
 public:
  Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// Does nothing the second time.
  void start_mpi();

  /// Whether this is the one process that prints.
  [[nodiscard]] bool speaks() const { return rank_ == 0; }

  /// Runs `step`. If it throws on any rank, this throws on all.
  void together(const std::function<void()>& step) const;
  /// Throws on all ranks unless all have the same `items`.
  void require_same(const std::string& what, const std::vector<std::string>& items) const;

 private:
  int rank_;
  bool started_ = false;
};

/// Ends all ranks with status 1, for when they can no longer end together.
[[noreturn]] void abort_launch();

}  // namespace barrier_bench

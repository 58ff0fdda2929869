// Starting and ending MPI, and refusing a launch that would give false numbers.
#pragma once

#include <pthread.h>

#include <functional>
#include <string>
#include <vector>

#include "runtime/machine/launcher_env.hpp"

namespace barrier_bench::internal {

class MpiSession {
 public:
  MpiSession() = default;
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  void start_mpi(bool checks_dev_shm);

  [[nodiscard]] const LauncherEnv& launcher() const { return launcher_; }
  /// Whether this is the one process that prints.
  [[nodiscard]] bool prints() const { return rank_ == 0; }

  /// Runs `step`. If it throws on any rank, this throws on all.
  void together(const std::function<void()>& step) const;
  /// Throws on all ranks unless all have the same `items`.
  void require_same(const std::string& what, const std::vector<std::string>& items) const;

 private:
  LauncherEnv launcher_ = read_launcher_env();
  int rank_ = launcher_.rank;
  bool started_ = false;
};

/// Ends all ranks with status 1, for when they can no longer end together.
[[noreturn]] void abort_launch();
/// The same, called from another thread. Only MPI_Abort makes the launchers of MPICH and Open MPI
/// end with our status, and only the main thread may call it.
[[noreturn]] void abort_launch_from(pthread_t main_thread);

}  // namespace barrier_bench::internal

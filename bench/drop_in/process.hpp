// All that the drop-in knows in one process, and how that follows MPI's starts and ends.
#pragma once

#include "drop_in/known.hpp"

namespace barrier_bench::internal::drop_in {

/// Never destroyed: exit handlers and static destructors may call MPI in any order.
class Process {
 public:
  /// The next four are called before and after the program's calls that start or end MPI, and not
  /// for the drop-in's own.
  void mpi_is_starting();
  void world_has_started();
  void session_has_started();
  void session_is_ending();

  /// Null while the library has every barrier.
  [[nodiscard]] Job* job() const { return running_; }
  /// Null unless barriers are timed.
  [[nodiscard]] const Profiler* profiler() const { return profiler_; }
  [[nodiscard]] Ticks ticks() const { return ticks_; }
  /// Called for each barrier that is left to the library.
  void count_library_barrier();

  KnownCommunicators communicators;

 private:
  void start_job(void (Job::*connect)());
  void end_job();
  void world_is_ending();

  /// Recursive, since the job may start and end a session of its own.
  std::recursive_mutex mutex_;
  std::optional<Agreement> agreement_;
  std::optional<Job> job_;
  std::atomic<Job*> running_ = nullptr;
  std::atomic<const Profiler*> profiler_ = nullptr;
  Ticks ticks_ = Ticks::nanoseconds;
  enum class World { unborn, running, over } world_ = World::unborn;
  int sessions_ = 0;
  bool is_changing_ = false;
  std::atomic<bool> has_seen_a_start_ = false;
  std::atomic<bool> has_seen_a_barrier_ = false;
  /// The count for --verbose, which only the reporting rank has.
  std::atomic<UseCounts*> library_counts_ = nullptr;
};

}  // namespace barrier_bench::internal::drop_in

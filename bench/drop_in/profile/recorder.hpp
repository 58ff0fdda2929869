// Records a job's barriers on each rank, and gathers them on the first.
#pragma once

#include "drop_in/observer.hpp"
#include "drop_in/profile/log.hpp"

namespace barrier_bench::internal::drop_in {

/// Any thread may use it. It must outlive its observers, and `job` must last until finish().
class Recorder {
 public:
  /// Collective.
  explicit Recorder(const Communicators& job)
      : job_(job), clock_(NodeClock::agreed_in(job.node())), totals_(job.rank(), clock_) {}

  [[nodiscard]] Ticks ticks() const { return clock_.ticks; }
  void control(int level) { totals_.control(level); }
  /// Collective over `communicator`.
  std::unique_ptr<Observer> observe(MPI_Comm communicator);

  /// On rank 0: the tally of all that has reached it. Calls no MPI.
  Tally so_far();
  /// Collective. Gathers everything on rank 0. No barrier may be recorded afterwards.
  void finish();

 private:
  class Lease;

  Log& lease_log(MPI_Comm communicator);
  void give_back(Log& log);

  const Communicators& job_;
  NodeClock clock_;
  RankTotals totals_;
  std::atomic<std::size_t> log_count_ = 0;

  /// Guards the members below. Never held during a call to MPI.
  std::mutex mutex_;
  std::uint64_t proposals_ = 0;
  /// The logs by their numbers, and so in one order on all ranks.
  std::map<std::uint64_t, Log> logs_;
  /// The numbers of the logs that no communicator is using.
  std::set<std::uint64_t> idle_;
};

}  // namespace barrier_bench::internal::drop_in

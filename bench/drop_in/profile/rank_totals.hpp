// What one rank has tallied, and for how long it has been recording.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "drop_in/profile/node_clock.hpp"
#include "drop_in/profile/tally.hpp"

namespace barrier_bench::internal::drop_in {

/// The sums that one rank has made so far. Any thread may use them. Tallies are gathered towards
/// rank 0, where they stay.
class RankTotals {
 public:
  RankTotals(int rank, NodeClock clock) : rank_(rank), clock_(clock) {}

  /// Acts on MPI_Pcontrol as mpiP does: 0 stops recording, 1 resumes, and 2 forgets.
  void control(int level);
  [[nodiscard]] bool is_recording() const { return is_recording_.load(std::memory_order_relaxed); }
  /// Notes that calls were dropped for lack of memory. The profile would be wrong without them, and
  /// so is given up.
  void note_lost_calls() { has_lost_calls_ = true; }
  [[nodiscard]] bool has_lost_calls() const { return has_lost_calls_; }
  SiteId site_returning_to(const void* caller);

  /// Converts `calls` from ticks to nanoseconds, in place. Returns a tally that has only their
  /// sites, with these `callers`.
  Tally convert(std::span<Call> calls, std::span<const int> callers);
  /// Adds this rank's share of some episodes.
  void add(const Tally& share);
  /// Collective. All shares go to `root`, which has the lowest rank in the job.
  void gather(MPI_Comm communicator, int root);
  /// On rank 0: all that has been gathered so far.
  [[nodiscard]] Tally gathered();

 private:
  struct Times {
    double wall_ns = 0;
    double cpu_ns = 0;

    static Times now();
  };

  [[nodiscard]] Tally::Run run() const;

  int rank_;
  NodeClock clock_;
  std::atomic<bool> is_recording_ = true;
  std::atomic<bool> has_lost_calls_ = false;

  /// Guards the members below. Never held during a call to MPI.
  std::mutex mutex_;
  /// The sum of the periods of recording that have ended, and when the latest began.
  Times recorded_;
  Times resumed_at_ = Times::now();
  std::int64_t reset_at_ticks_ = 0;
  std::unordered_map<const void*, SiteId> ids_;
  std::unordered_map<SiteId, CallSite> places_;
  Tally shares_;
  Tally gathered_;
};

}  // namespace barrier_bench::internal::drop_in

// Records a job's barriers on each rank, and gathers them at the end.
#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <unordered_map>

#include "drop_in/observer.hpp"
#include "drop_in/profile/call_sites.hpp"
#include "drop_in/profile/exchange.hpp"
#include "drop_in/profile/node_clock.hpp"
#include "drop_in/profile/profile.hpp"

namespace barrier_bench::internal::drop_in {

/// Any thread may use it. It must outlive its observers.
class Recorder {
 public:
  /// Collective.
  explicit Recorder(const Communicators& job);

  [[nodiscard]] Ticks ticks() const { return clock_.ticks; }
  /// Collective over `communicator`.
  std::unique_ptr<Observer> observe(MPI_Comm communicator);

  /// Collective. Rank 0 gets the profile. No barrier may be recorded afterwards.
  std::optional<Profile> finish();

 private:
  class Log;

  Batch first_batch_of(MPI_Comm communicator);
  SiteId site_of(const void* caller);
  void post_closed_batches();

  Communicator job_;
  /// Each rank's node, as the lowest rank there.
  std::vector<int> nodes_;
  NodeClock clock_;
  Exchange exchange_;
  std::int64_t start_ns_;
  std::atomic<std::uint64_t> proposals_ = 0;

  /// For what follows. Never held during a call to MPI.
  std::mutex mutex_;
  std::unordered_map<const void*, CallSite> sites_;
  std::set<Batch*> filling_;
  /// Of communicators that have been freed.
  std::vector<Batch> closed_;
};

}  // namespace barrier_bench::internal::drop_in

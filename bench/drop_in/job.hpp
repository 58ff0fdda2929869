// What the drop-in holds of MPI. It lasts from MPI's start until its end, and so belongs to the job
// and to none of the program's communicators.
#pragma once

#include <map>

#include "drop_in/agreement.hpp"
#include "runtime/api/standalone.hpp"
#include "runtime/machine/launcher_env.hpp"

namespace barrier_bench::internal::drop_in {

/// What stands in for the barrier of one communicator, or of all that have the job's ranks.
struct Replacement {
  std::shared_ptr<const Communicators> ranks{};
  std::unique_ptr<StandaloneBarrier> barrier{};
  /// Of the time that its races took, the part that --verbose has counted.
  double review_ns_reported = 0;
};

/// Any thread may use it.
class Job {
 public:
  explicit Job(Agreement& agreement) : agreement_(agreement) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Collective, if it keeps any replacement.
  ~Job();

  /// Both are collective, unless it is connected already.
  void connect_world();
  void connect_own_session();

  bool is_agreed() { return agreement_.holds(); }
  /// Empty until it is connected, which a program of sessions need never be.
  [[nodiscard]] const std::optional<Communicators>& ranks() const { return ranks_; }
  /// Whether this node's ranks share CPUs. Those of one communicator may seem to have one each.
  [[nodiscard]] bool node_is_crowded() const { return node_is_crowded_; }
  /// Made for the first replacement: until ranks have met, a library may have no engine to advance.
  std::shared_ptr<const ProgressEngine> engine();
  [[nodiscard]] const ProgressEngine* engine_if_made() const { return made_engine_; }

  /// A rank that is in one barrier at a time passes those of all ranks in the same order as the
  /// others do. Then one replacement serves all such communicators: its cache lines stay hot, and
  /// further communicators need no set-up. A session may have threads that MPI_Init knows nothing
  /// of.
  [[nodiscard]] bool can_share_replacement(MPI_Comm communicator) const;
  void note_session() { has_had_session_ = true; }
  std::shared_ptr<Replacement>& shared_replacement() { return shared_replacement_; }

  /// Null if there is none to use. Unless the job is connected, it is collective over `ranks`.
  std::shared_ptr<const TuningFile> tuning_file(MPI_Comm ranks);

  /// Keeps a replacement that holds MPI objects, whose freeing may be collective. Its ranks give
  /// the same `order`, which no other has, and which grows with how many it has ever kept.
  using Order = std::pair<double, double>;
  void keep(Order order, std::shared_ptr<Replacement> replacement);
  [[nodiscard]] int ever_kept() const { return ever_kept_; }
  /// Collective over `communicator`. Frees a replacement of the same ranks, if all have given it
  /// up. Returns how many are still kept.
  std::size_t free_one_given_up(MPI_Comm communicator);

 private:
  void connect(const std::function<MPI_Comm()>& everybody, bool all_have_started);

  Agreement& agreement_;
  std::function<void()> end_own_session_;
  std::optional<Communicators> ranks_;
  bool node_is_crowded_ = has_more_ranks_than_cpus(read_launcher_env());
  std::shared_ptr<const TuningFile> tuning_file_;
  std::atomic<bool> has_had_session_ = false;
  std::shared_ptr<Replacement> shared_replacement_;
  /// Never held during a call to MPI that waits.
  std::mutex mutex_;
  std::shared_ptr<const ProgressEngine> engine_;
  /// The same, for a reader that takes no lock.
  std::atomic<const ProgressEngine*> made_engine_ = nullptr;
  std::map<Order, std::shared_ptr<Replacement>> kept_;
  std::atomic<int> ever_kept_ = 0;
};

/// False if it reaches into a spawned or connected job, which may lack the drop-in. All its ranks
/// get the same answer, each by itself.
bool within_this_job(MPI_Comm communicator);

/// Then only the library's barrier can tell of a dead rank or a revoked communicator.
bool tolerates_faults();

}  // namespace barrier_bench::internal::drop_in

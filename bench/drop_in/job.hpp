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
  /// How much of the time of its races --verbose has counted already.
  double review_ns_reported = 0;
};

/// Any thread may use a Job.
class Job {
 public:
  explicit Job(Agreement& agreement) : agreement_(agreement) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Collective, if the job keeps any replacement.
  ~Job();

  /// These two functions make the job's private communicators, from MPI_COMM_WORLD or from a
  /// session of our own. They are collective, unless the job is connected already.
  void connect_world();
  void connect_own_session();

  bool is_agreed() { return agreement_.holds(); }
  /// The job's private communicators. They are missing until the job is connected, which a program
  /// that uses only sessions need never be.
  [[nodiscard]] const std::optional<Communicators>& ranks() const { return ranks_; }
  /// Whether this node's ranks share CPUs. Those of one communicator may seem to have one each.
  [[nodiscard]] bool node_is_crowded() const { return node_is_crowded_; }
  /// The engine is made for the first replacement, since a library may have nothing to advance
  /// until ranks have met.
  std::shared_ptr<const ProgressEngine> engine();
  [[nodiscard]] const ProgressEngine* engine_if_made() const { return made_engine_; }

  /// Whether `communicator` may use the one replacement for all communicators of the whole job. Its
  /// cache lines then stay hot, and further communicators need no set-up. That is right if a rank
  /// is in one barrier at a time, since all ranks then pass these barriers in one order. A session
  /// may have threads that MPI_Init knows nothing of.
  [[nodiscard]] bool can_share_replacement(MPI_Comm communicator) const;
  void note_session() { has_had_session_ = true; }
  std::shared_ptr<Replacement>& shared_replacement() { return shared_replacement_; }

  /// The tuning file, or null if there is none to use. Unless the job is connected, the call is
  /// collective over `ranks`.
  std::shared_ptr<const TuningFile> tuning_file(MPI_Comm ranks);

  /// Keeps a replacement that holds MPI objects until MPI ends. Freeing those may be collective, so
  /// they are freed by `order`: a sum of the ranks' ever_kept(), and a token that no other
  /// replacement has.
  using Order = std::pair<double, double>;
  void keep(Order order, std::shared_ptr<Replacement> replacement);
  [[nodiscard]] int ever_kept() const { return ever_kept_; }
  /// Collective over `communicator`. Frees one kept replacement of the same ranks, if no rank uses
  /// it any more. Returns how many are still kept.
  std::size_t free_an_unused_replacement(MPI_Comm communicator);

 private:
  /// Makes the job's own communicators, once, if all ranks agree to use the drop-in.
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
  /// The engine again, for a reader that takes no lock.
  std::atomic<const ProgressEngine*> made_engine_ = nullptr;
  std::map<Order, std::shared_ptr<Replacement>> kept_;
  std::atomic<int> ever_kept_ = 0;
};

/// False if `communicator` reaches into a spawned or connected job, which may lack the drop-in. All
/// its ranks get the same answer, each by itself.
bool within_this_job(MPI_Comm communicator);

/// Whether fault tolerance is on. Then only the library's barrier can tell of a dead rank or a
/// revoked communicator.
bool tolerates_faults();

}  // namespace barrier_bench::internal::drop_in

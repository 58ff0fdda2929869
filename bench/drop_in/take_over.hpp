// Decides when a communicator's barrier is replaced. Set-up is paid for out of time saved, and each
// decision goes by counts of barriers, on which the ranks agree.
#pragma once

#include "drop_in/handling.hpp"
#include "drop_in/job.hpp"
#include "drop_in/report.hpp"
#include "runtime/execute/program_barrier.hpp"

namespace barrier_bench::internal::drop_in {

/// Each communicator has one. Only the thread that is in its barrier uses it, and MPI allows just
/// one.
class TakeOver {
 public:
  TakeOver(MPI_Comm communicator, Job& job);

  [[nodiscard]] bool replaced() const { return barrier_ != nullptr; }
  [[nodiscard]] bool runs(const ProgramBarrier* barrier) const { return plain_ == barrier; }
  [[nodiscard]] Handling handling() const { return handling_; }
  bool is_local_to_job();
  /// Whether the kind of communicator leaves it to the library. handling() then says so.
  bool find_obstacle();

  /// The next four are collective. wait() takes the place of the library's barrier once that is
  /// replaced. Each barrier must then be counted, as our own or as the library's.
  void wait() { barrier_->wait(); }
  void count_own_barrier() {
    if (counts_ != nullptr) count_for_report();
    if (++barriers_ == next_decision_) decide();
  }
  /// For the fast path: if the next barrier needs nothing but to be passed, this counts it and
  /// returns it. Otherwise it returns null.
  ProgramBarrier* count_plain_barrier() {
    if (plain_ == nullptr || barriers_ + 1 == next_decision_) return nullptr;
    ++barriers_;
    return plain_;
  }
  void count_library_barrier() {
    if (++barriers_ == next_decision_) decide();
  }

 private:
  /// Called at `next_decision_`. It considers a replacement, or credits the time that one has
  /// saved.
  void decide();
  Handling consider_replacing();
  /// What the ranks have found out together.
  struct Survey;
  /// Whether a set-up now would come before this communicator's own barriers have paid for it.
  [[nodiscard]] bool sets_up_on_credit() const;
  /// Collective. Finds out what all members must know alike before a barrier is set up.
  Survey survey(const TuningFile* file);
  /// Collective. Builds the replacement, and returns who handles the barriers from now on.
  Handling set_up(const Survey& found, const TuningFile* file);
  void connect(const Survey& found);
  void build(const TuningFile* file);
  /// Takes the barrier of `replacement_` into use, unless that is the library's.
  Handling adopt(double setup_ns);
  void count_for_report();
  void name_for_report(double setup_ns);

  Barrier* barrier_ = nullptr;
  /// The same barrier, if it is over `shm` and nothing is counted for --verbose.
  ProgramBarrier* plain_ = nullptr;
  std::uint64_t barriers_ = 0;
  /// The count of barriers at which decide() is next called. One that has passed means never.
  std::uint64_t next_decision_;
  /// The counts for --verbose, which only the reporting rank has.
  UseCounts* counts_ = nullptr;
  int reviews_reported_ = 0;
  Handling handling_ = Handling::too_early;
  MPI_Comm communicator_;
  std::optional<bool> local_to_job_;
  Job& job_;
  std::shared_ptr<Replacement> replacement_;
};

}  // namespace barrier_bench::internal::drop_in

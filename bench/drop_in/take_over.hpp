// When a communicator's barrier is replaced. Set-up is paid for out of time
// saved, and all of it goes by counts of barriers, on which the ranks agree.
#pragma once

#include "drop_in/handling.hpp"
#include "drop_in/job.hpp"
#include "drop_in/report.hpp"
#include "runtime/execute/program_barrier.hpp"

namespace barrier_bench::internal::drop_in {

/// One communicator's. Only the thread that is in its barrier uses it, and MPI allows just one.
class TakeOver {
 public:
  TakeOver(MPI_Comm communicator, Job& job);

  [[nodiscard]] bool replaced() const { return barrier_ != nullptr; }
  [[nodiscard]] bool runs(const ProgramBarrier* barrier) const { return plain_ == barrier; }
  [[nodiscard]] Handling handling() const { return handling_; }
  bool is_local_to_job();
  /// Whether the kind of communicator leaves it to the library. handling() then says so.
  bool find_obstacle();

  /// All are collective. wait() takes the place of the library's barrier once that is replaced, and
  /// a count follows each barrier of its kind.
  void wait() { barrier_->wait(); }
  void count_own_barrier() {
    if (service_ != nullptr) count_for_report();
    if (++barriers_ == next_review_) review();
  }
  /// Both in one, if the barrier needs nothing but to be passed: then it is counted, and returned.
  ProgramBarrier* count_plain_barrier() {
    if (plain_ == nullptr || barriers_ + 1 == next_review_) return nullptr;
    ++barriers_;
    return plain_;
  }
  void count_library_barrier() {
    if (++barriers_ == next_review_) review();
  }

 private:
  void review();
  Handling consider_replacing();
  /// What the ranks have found out together.
  struct Survey;
  [[nodiscard]] bool is_on_loan() const;
  Survey survey(const TuningFile* file);
  Handling set_up(const Survey& found, const TuningFile* file);
  void connect(const Survey& found);
  void build(const TuningFile* file);
  /// Takes the barrier of `replacement_` into use, unless that is the library's.
  Handling adopt(double setup_ns);
  void count_for_report();
  void name_for_report(double setup_ns);

  Barrier* barrier_ = nullptr;
  /// The same, if it is over `shm` and no report is due.
  ProgramBarrier* plain_ = nullptr;
  std::uint64_t barriers_ = 0;
  /// A count that has passed means never.
  std::uint64_t next_review_;
  /// Only on the rank that reports.
  Service* service_ = nullptr;
  int reviews_reported_ = 0;
  Handling handling_ = Handling::too_early;
  MPI_Comm communicator_;
  std::optional<bool> local_to_job_;
  Job& job_;
  std::shared_ptr<Replacement> replacement_;
};

}  // namespace barrier_bench::internal::drop_in

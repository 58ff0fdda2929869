// When a communicator's barrier is replaced, and when that is tuned. Set-up is paid for out of time
// saved, and all of it goes by counts of barriers, on which the ranks agree.
#pragma once

#include "drop_in/job.hpp"
#include "drop_in/report.hpp"

namespace barrier_bench::internal::drop_in {

/// One communicator's. Only the thread that is in its barrier uses it, and MPI allows just one.
class TakeOver {
 public:
  TakeOver(MPI_Comm communicator, Job& job);

  [[nodiscard]] bool replaced() const { return barrier_ != nullptr; }
  bool is_local_to_job();

  /// All are collective. wait() takes the place of the library's barrier once that is replaced, and
  /// a count follows each barrier of its kind.
  void wait() { barrier_->wait(); }
  void count_own_barrier() {
    if (service_ != nullptr) service_->barriers.fetch_add(1, std::memory_order_relaxed);
    if (++barriers_ == next_review_) review();
  }
  void count_library_barrier() {
    if (++barriers_ == next_review_) review();
  }

 private:
  void review();
  void consider_replacing();
  void connect(int nodes, int node, Job::Order order);
  void collect_savings();
  void replace(const std::optional<AlgorithmSpec>& wanted);

  Barrier* barrier_ = nullptr;
  std::uint64_t barriers_ = 0;
  /// A count that has passed means never.
  std::uint64_t next_review_;
  /// Only on the rank that reports.
  Service* service_ = nullptr;
  MPI_Comm communicator_;
  std::optional<bool> local_to_job_;
  Job& job_;
  std::shared_ptr<Replacement> replacement_;
};

}  // namespace barrier_bench::internal::drop_in

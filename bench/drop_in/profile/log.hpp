// One rank's calls in the barriers of one group of ranks, a batch at a time. When a batch is full,
// an MPI_Alltoall gives each member a slice of its episodes from all the others, to tally.
//
// A log outlasts its communicator, and serves the next one of the same ranks. So freeing a
// communicator waits for nobody, and no calls pile up.
#pragma once

#include "drop_in/profile/rank_totals.hpp"
#include "runtime/machine/communicators.hpp"

namespace barrier_bench::internal::drop_in {

/// The ranks of a communicator, of both groups if it has two. All of them know these alike.
struct Members {
  /// The members' ranks in the job, in order. Empty means all, so that the usual log does not grow
  /// with the job.
  std::vector<int> ranks;
  /// Whether the communicator has ranks of another job too, which may not be profiled.
  bool reaches_outside;

  static Members of(MPI_Comm communicator, MPI_Comm job);
  bool operator==(const Members&) const = default;
};

/// Only the thread that is in the communicator's barrier may use a log, except for add_overdue().
class Log {
 public:
  /// No other log in the job has this `number`.
  Log(std::uint64_t number, Members members, int size_of_job, const Communicators& job,
      RankTotals& totals)
      : number_(number),
        members_(std::move(members)),
        size_of_job_(size_of_job),
        job_(job),
        totals_(totals) {}

  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const Members& members() const { return members_; }

  /// Adds a call, whose times are in ticks. Returns true if the batch is then full.
  bool add(const Call& call) {
    const std::size_t count = count_.load(std::memory_order_relaxed);
    batch_[count] = call;
    count_.store(count + 1, std::memory_order_release);
    return count + 1 == batch_.size();
  }

  /// Collective over the members. Tallies a full batch. All leave together, so that this work is
  /// not taken for the program's imbalance. The more `logs` this rank has, the shorter is the next
  /// batch.
  void settle(MPI_Comm communicator, std::size_t logs);
  /// Collective over the members. Tallies the last batch.
  void finish();

  /// If no batch has been settled since the last such call, adds this rank's calls as unsplit.
  void add_overdue(Tally& tally);

 private:
  [[nodiscard]] std::vector<int> ranks() const;
  [[nodiscard]] Communicator own_communicator() const;
  /// Collective. Exchanges `count` calls, and tallies this rank's slice. Returns the member with
  /// the lowest rank in the job.
  int tally_among(MPI_Comm communicator, std::size_t count);
  void tally_alone(std::size_t count);
  std::size_t take_batch();
  void begin_batch(std::size_t length);

  std::uint64_t number_;
  Members members_;
  /// Kept, since add_overdue() may call no MPI.
  int size_of_job_;
  const Communicators& job_;
  RankTotals& totals_;
  std::vector<Call> batch_{1};
  std::atomic<std::size_t> count_ = 0;
  std::int64_t begun_at_ns_ = now_ns();
  std::int64_t gathers_at_ns_ = 0;
  /// Held while the batch changes other than by add().
  std::mutex mutex_;
  bool is_overdue_ = false;
};

}  // namespace barrier_bench::internal::drop_in

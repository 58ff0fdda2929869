// Brings the stays of one episode together on one rank. A communicator's batch is cut into slices,
// and each slice goes to another member, so that all tally at once and none has much to do.
//
// It uses messages on the profile's own communicator. So the stays of a communicator that has been
// freed can follow later, and freeing waits for nobody.
#pragma once

#include <list>
#include <mutex>

#include "drop_in/profile/tally.hpp"
#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal::drop_in {

/// Enough to spread the cost of an exchange thinly, in 384 KiB.
inline constexpr std::size_t episodes_per_batch = 16384;

/// One rank's stays in one communicator.
struct Batch {
  /// All its ranks know these four alike. The number is unique in the job.
  std::uint64_t communicator = 0;
  /// Those in this job, in order.
  std::vector<int> ranks{};
  bool one_clock = false;
  /// It has ranks of another job too, which may not be profiled.
  bool reaches_outside = false;

  std::uint64_t first_episode = 0;
  std::uint64_t replaced_calls = 0;
  std::vector<Stay> stays{};
};

/// Any thread may use it.
class Exchange {
 public:
  explicit Exchange(MPI_Comm job) : job_(job), rank_(rank_in(job)) {}

  /// Neither waits.
  void post(const Batch& batch);
  void progress();

  /// Collective over the batch's communicator. All leave together, with the batch tallied, so that
  /// this work is not taken for the program's imbalance.
  void settle(const Batch& batch, MPI_Comm communicator);

  /// Collective over the job, once each rank has posted all. Returns this rank's part.
  Tally finish();

 private:
  struct Message {
    int sender;
    /// With a heading in the place of one more.
    std::vector<Stay> stays;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void take_in(int sender, std::vector<Stay> stays);
  template <class Done>
  void progress_until(Done done);

  MPI_Comm job_;
  int rank_;
  /// Held only during calls to MPI that do not wait.
  std::mutex mutex_;
  std::list<Message> outgoing_;
  std::list<Message> incoming_;
  /// Slices that still lack a member, by their communicator and their batch's first episode.
  std::map<std::pair<std::uint64_t, std::uint64_t>, StaysByRank> open_;
  Tally tally_;
};

}  // namespace barrier_bench::internal::drop_in

#include "drop_in/profile/exchange.hpp"

#include <algorithm>
#include <bit>

#include "runtime/execute/waiting.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Enough to pay for a message.
constexpr std::size_t least_slice = 64;
constexpr int slice_tag = 1;

/// After the stays in a message.
struct Heading {
  std::uint64_t communicator;
  std::uint64_t first_episode;
  std::uint32_t ranks;
  std::uint32_t one_clock;
};

/// PMPI here and below, since another profiler would count this traffic as the program's.
bool is_done(MPI_Request& request) {
  int done = 0;
  check_mpi(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

}  // namespace

void Exchange::post(const Batch& batch) {
  const std::size_t ranks = batch.ranks.size();
  const std::lock_guard lock(mutex_);
  if (batch.ranks.front() == rank_)
    tally_.replaced_calls += static_cast<double>(batch.replaced_calls);
  if (batch.reaches_outside) return tally_.add_unsplit(batch.stays, static_cast<int>(ranks));

  const std::size_t slice = std::max(least_slice, (episodes_per_batch + ranks - 1) / ranks);
  const Heading heading{batch.communicator, batch.first_episode, static_cast<std::uint32_t>(ranks),
                        batch.one_clock};
  for (std::size_t first = 0; first < batch.stays.size(); first += slice) {
    const auto part =
        std::span(batch.stays).subspan(first, std::min(slice, batch.stays.size() - first));
    std::vector<Stay> stays;
    stays.reserve(part.size() + 1);
    stays.assign(part.begin(), part.end());
    stays.push_back(std::bit_cast<Stay>(heading));
    const int receiver = batch.ranks[first / slice];
    if (receiver == rank_) {
      take_in(rank_, std::move(stays));
      continue;
    }
    // Synchronous, so that at the end a rank knows when all its slices have been taken.
    Message& message = outgoing_.emplace_back(Message{rank_, std::move(stays)});
    check_mpi(PMPI_Issend(message.stays.data(),
                          static_cast<int>(message.stays.size() * sizeof(Stay)), MPI_BYTE, receiver,
                          slice_tag, job_, &message.request));
  }
}

void Exchange::take_in(int sender, std::vector<Stay> stays) {
  const auto heading = std::bit_cast<Heading>(stays.back());
  stays.pop_back();
  const auto slice = open_.try_emplace({heading.communicator, heading.first_episode}).first;
  slice->second[sender] = std::move(stays);
  if (slice->second.size() < heading.ranks) return;
  tally_.add(slice->second, heading.one_clock != 0);
  open_.erase(slice);
}

void Exchange::progress() {
  const std::lock_guard lock(mutex_);
  for (;;) {
    int found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Status status;
    check_mpi(PMPI_Improbe(MPI_ANY_SOURCE, slice_tag, job_, &found, &matched, &status));
    if (found == 0) break;
    int length = 0;
    check_mpi(PMPI_Get_count(&status, MPI_BYTE, &length));
    Message& message = incoming_.emplace_back(
        Message{status.MPI_SOURCE, std::vector<Stay>(length / sizeof(Stay))});
    check_mpi(PMPI_Imrecv(message.stays.data(), length, MPI_BYTE, &matched, &message.request));
  }
  incoming_.remove_if([this](Message& message) {
    if (!is_done(message.request)) return false;
    take_in(message.sender, std::move(message.stays));
    return true;
  });
  outgoing_.remove_if([](Message& message) { return is_done(message.request); });
}

template <class Done>
void Exchange::progress_until(Done done) {
  for (Waited waited;; give_way(Wait::nap, /*crowded=*/true, waited)) {
    progress();
    const std::lock_guard lock(mutex_);
    if (done()) return;
  }
}

void Exchange::settle(const Batch& batch, MPI_Comm communicator) {
  post(batch);
  if (batch.reaches_outside) return;
  progress_until([&] { return !open_.contains({batch.communicator, batch.first_episode}); });
  synchronize(communicator);
}

Tally Exchange::finish() {
  progress_until([this] { return outgoing_.empty(); });
  MPI_Request all_taken = MPI_REQUEST_NULL;
  check_mpi(PMPI_Ibarrier(job_, &all_taken));
  progress_until([&] { return is_done(all_taken) && incoming_.empty(); });
  return std::move(tally_);
}

}  // namespace barrier_bench::internal::drop_in

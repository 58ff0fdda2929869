#include "drop_in/profile/log.hpp"

#include <array>
#include <numeric>

#include "support/resource_limits.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// A batch of so many calls spreads the cost of the collectives thinly, and takes 192 KiB.
constexpr double longest_batch = 8192;
/// A rank's logs share so many calls, unless each would then have too few.
constexpr double calls_of_all_logs = 8 * longest_batch;
constexpr double shortest_full_batch = 128;
/// A batch lasts about this long, so that little is lost with a job that is killed.
constexpr double batch_ns = 250e6;
/// More logs than this take longer over a batch, or settling them all would fill the time.
constexpr double logs_settled_in_batch_ns = 25;

}  // namespace

Members Members::of(MPI_Comm communicator, MPI_Comm job) {
  std::vector<int> ranks = members_of(communicator, job);
  const bool reaches_outside = std::erase(ranks, MPI_UNDEFINED) > 0;
  std::ranges::sort(ranks);
  if (std::ssize(ranks) == size_of(job)) return {{}, reaches_outside};
  return {ranks, reaches_outside};
}

std::vector<int> Log::ranks() const {
  if (!members_.ranks.empty()) return members_.ranks;
  std::vector<int> all(size_of_job_);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Communicator Log::own_communicator() const {
  constexpr int tags = 32767;  // As many as every library has.
  return Communicator::of_ranks(ranks(), job_.all(), static_cast<int>(number_ % tags));
}

std::size_t Log::take_batch() {
  const std::lock_guard lock(mutex_);
  is_overdue_ = false;
  return count_.exchange(0);
}

void Log::begin_batch(std::size_t length) {
  const std::lock_guard lock(mutex_);
  batch_.resize(length);
  begun_at_ns_ = now_ns();
}

void Log::tally_alone(std::size_t count) {
  const std::span calls(batch_.data(), count);
  Tally share = totals_.convert(calls, std::array{job_.rank()});
  share.add_unsplit(calls, 1, static_cast<double>(ranks().size()));
  totals_.add(share);
}

int Log::tally_among(MPI_Comm communicator, std::size_t count) {
  Tally share = totals_.convert({batch_.data(), count}, std::array{job_.rank()});
  const std::vector<int> ranks = members_of(communicator, job_.all());
  const std::size_t slice = (count + ranks.size() - 1) / ranks.size();
  begin_batch(slice * ranks.size());
  const auto slices = std::make_unique_for_overwrite<Call[]>(batch_.size());
  const auto bytes = static_cast<int>(slice * sizeof(Call));
  run_collective(communicator, PMPI_Alltoall, PMPI_Ialltoall, batch_.data(), bytes, MPI_BYTE,
                 slices.get(), bytes, MPI_BYTE);

  const std::size_t mine = std::min(slice, count - std::min(count, slice * rank_in(communicator)));
  std::vector<RankCalls> columns;
  columns.reserve(ranks.size());
  for (const int rank : ranks)
    columns.push_back({rank, {slices.get() + columns.size() * slice, mine}});
  share.add(columns, std::ranges::all_of(ranks, [&](int at) { return job_.is_neighbour(at); }));
  totals_.add(share);
  return static_cast<int>(std::ranges::min_element(ranks) - ranks.begin());
}

void Log::settle(MPI_Comm communicator, std::size_t logs) {
  const std::size_t count = take_batch();
  const double full_batch =
      std::clamp(calls_of_all_logs / static_cast<double>(logs), shortest_full_batch, longest_batch);
  const double aim_ns =
      batch_ns * std::max(static_cast<double>(logs) / logs_settled_in_batch_ns, 1.0);
  const double growth = std::min(aim_ns / ns_since(begun_at_ns_), 8.0);
  const double wish = std::clamp(static_cast<double>(count) * growth, 1.0, full_batch);
  if (members_.reaches_outside) {
    if (!has_spare_memory(size_of_job_)) return totals_.note_lost_calls();
    tally_alone(count);
    return begin_batch(static_cast<std::size_t>(wish));
  }
  const Communicator merged = is_inter(communicator) ? own_communicator() : Communicator();
  if (merged) communicator = merged.get();
  if (combined(communicator, has_spare_memory(size_of_job_) ? 0 : 1) > 0)
    return totals_.note_lost_calls();
  const int root = tally_among(communicator, count);

  std::array agreed{wish, now_ns() < gathers_at_ns_ ? 0.0 : 1.0};
  combine(communicator, agreed, MPI_MIN);
  if (agreed[1] > 0) {
    const std::int64_t start_ns = now_ns();
    totals_.gather(communicator, root);
    synchronize(communicator);
    // Among many ranks a gather takes long, so it gets at most a hundredth of the time.
    const double pause_ns = std::max(100 * ns_since(start_ns), wish < full_batch ? 0 : aim_ns);
    gathers_at_ns_ = start_ns + static_cast<std::int64_t>(pause_ns);
  }
  begin_batch(static_cast<std::size_t>(agreed[0]));
}

void Log::finish() {
  const std::size_t count = take_batch();
  if (members_.reaches_outside) return tally_alone(count);
  const Communicator own = members_.ranks.empty() ? Communicator() : own_communicator();
  MPI_Comm communicator = own ? own.get() : job_.all();
  // A barrier that returned an error may have done so on some ranks only.
  const double least = combined(communicator, static_cast<double>(count), MPI_MIN);
  if (least > 0) tally_among(communicator, static_cast<std::size_t>(least));
}

void Log::add_overdue(Tally& tally) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(is_overdue_, true)) return;
  std::vector calls(batch_.data(), batch_.data() + count_.load(std::memory_order_acquire));
  lock.unlock();
  const std::vector<int> all = ranks();
  tally.add(totals_.convert(calls, all));
  tally.add_unsplit(calls, static_cast<double>(all.size()), static_cast<double>(all.size()));
}

}  // namespace barrier_bench::internal::drop_in

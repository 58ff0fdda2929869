#include "drop_in/profile/recorder.hpp"

#include <array>

#include "support/deep_stack.hpp"
#include "support/resource_limits.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// The maxima over all ranks. An intercommunicator takes two reductions, since one gives each group
/// only the other's.
std::array<double, 3> largest(MPI_Comm communicator, std::array<double, 3> mine) {
  std::array<double, 3> found{};
  for (int step = is_inter(communicator) ? 2 : 1; step > 0; --step) {
    std::array<double, 3> reduced{};
    check_mpi(PMPI_Allreduce(mine.data(), reduced.data(), 3, MPI_DOUBLE, MPI_MAX, communicator));
    std::ranges::transform(mine, reduced, found.begin(), std::ranges::max);
    mine = found;
  }
  return found;
}

}  // namespace

/// A communicator's use of a log.
class Recorder::Lease final : public Observer {
 public:
  Lease(Recorder& recorder, MPI_Comm communicator)
      : recorder_(recorder), communicator_(communicator), log_(recorder.lease_log(communicator)) {}
  ~Lease() override { recorder_.give_back(log_); }

  void saw(std::int64_t entry_ticks, std::int64_t exit_ticks, const void* caller,
           Handling handling) override {
    RankTotals& totals = recorder_.totals_;
    auto& [address, site] = recent_[reinterpret_cast<std::uintptr_t>(caller) / 4 % recent_.size()];
    if (std::exchange(address, caller) != caller) site = totals.site_returning_to(caller);
    const Origin origin = totals.is_recording() ? origin_of(site, handling) : unrecorded;
    if (log_.add({entry_ticks, exit_ticks, origin}))
      with_deep_stack([this] { log_.settle(communicator_, recorder_.log_count_); });
  }

 private:
  Recorder& recorder_;
  MPI_Comm communicator_;
  Log& log_;
  /// A small cache, so that a loop's sites are found without a lock.
  std::array<std::pair<const void*, SiteId>, 32> recent_{};
};

/// Collective. Takes an idle log if all members offer the same one, and otherwise makes a new one.
Log& Recorder::lease_log(MPI_Comm communicator) {
  Members members = Members::of(communicator, job_.all());
  const int ranks = size_of(job_.all());
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      idle_, [&](std::uint64_t number) { return logs_.at(number).members() == members; });
  auto offer = found == idle_.end() ? decltype(idle_)::node_type() : idle_.extract(found);
  const double offered = offer ? static_cast<double>(offer.value()) : -1;
  // No proposal is ever made twice in a job.
  std::array agreed{offered, -offered, static_cast<double>(proposals_++ * ranks + job_.rank())};
  lock.unlock();

  if (!members.reaches_outside) agreed = largest(communicator, agreed);
  lock.lock();
  if (offer && agreed[0] == -agreed[1]) return logs_.at(offer.value());
  idle_.insert(std::move(offer));
  const auto number = static_cast<std::uint64_t>(agreed[2]);
  ++log_count_;
  return logs_.try_emplace(number, number, std::move(members), ranks, job_, totals_).first->second;
}

void Recorder::give_back(Log& log) {
  const std::lock_guard lock(mutex_);
  idle_.insert(log.number());
}

std::unique_ptr<Observer> Recorder::observe(MPI_Comm communicator) {
  return std::make_unique<Lease>(*this, communicator);
}

Tally Recorder::so_far() {
  Tally tally = totals_.gathered();
  const std::lock_guard lock(mutex_);
  for (auto& [number, log] : logs_) log.add_overdue(tally);
  return tally;
}

void Recorder::finish() {
  totals_.control(0);
  const bool is_short = totals_.has_lost_calls() || !has_spare_memory(size_of(job_.all()));
  if (combined(job_.all(), is_short ? 1 : 0) > 0) {
    if (job_.rank() > 0) return;
    throw Error("a limit on memory (ulimit -v or -d) left a rank too little to keep its calls");
  }
  for (auto& [number, log] : logs_) log.finish();
  totals_.gather(job_.all(), 0);
}

}  // namespace barrier_bench::internal::drop_in

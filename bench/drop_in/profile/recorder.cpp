#include "drop_in/profile/recorder.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "runtime/machine/clock.hpp"
#include "runtime/machine/seating.hpp"
#include "support/deep_stack.hpp"

namespace barrier_bench::internal::drop_in {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Times, imbalance_ns, barrier_ns, unsplit_ns, lateness_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Counts, calls, last_arrivals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, times, counts, replaced_calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallSite, module, offset)

namespace {

constexpr int gather_tag = 2;

/// Over an intercommunicator, that of the other group.
std::uint64_t largest(MPI_Comm communicator, std::uint64_t mine) {
  std::uint64_t found = 0;
  check_mpi(PMPI_Allreduce(&mine, &found, 1, MPI_UINT64_T, MPI_MAX, communicator));
  return found;
}

/// What a rank sends at the end.
struct Share {
  Tally tally;
  std::vector<CallSite> sites{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, tally, sites)

/// On rank 0, which starts with its own `share`.
void gather_into(Profile& profile, MPI_Comm job, Share share) {
  Tally all;
  std::map<SiteId, CallSite> sites;
  std::vector<std::vector<SiteId>> visited(profile.ranks);
  for (int rank = 0; rank < profile.ranks; ++rank) {
    if (rank > 0) nlohmann::json::from_cbor(receive(job, rank, gather_tag)).get_to(share);
    all.add(share.tally);
    for (const CallSite& site : share.sites)
      sites.emplace(visited[rank].emplace_back(site.id()), site);
  }
  profile.fill(all, name_sites(sites), visited);
}

}  // namespace

/// The stays of this rank in one communicator, a batch at a time.
class Recorder::Log final : public Observer {
 public:
  Log(Recorder& recorder, MPI_Comm communicator)
      : recorder_(recorder),
        communicator_(communicator),
        batch_(recorder.first_batch_of(communicator)) {
    const std::lock_guard lock(recorder_.mutex_);
    recorder_.filling_.insert(&batch_);
  }

  ~Log() override {
    const std::lock_guard lock(recorder_.mutex_);
    if (recorder_.filling_.erase(&batch_) > 0) recorder_.closed_.push_back(std::move(batch_));
  }

  void saw(std::int64_t entry_ticks, std::int64_t exit_ticks, const void* caller,
           bool replaced) override {
    auto& [address, site] = recent_[reinterpret_cast<std::uintptr_t>(caller) / 4 % recent_.size()];
    if (std::exchange(address, caller) != caller) site = recorder_.site_of(caller);
    batch_.stays.push_back(
        {recorder_.clock_.ns(entry_ticks), recorder_.clock_.ns(exit_ticks), site});
    batch_.replaced_calls += replaced ? 1 : 0;
    if (batch_.stays.size() < episodes_per_batch) return;

    with_deep_stack([this] { recorder_.exchange_.settle(batch_, communicator_); });
    batch_.first_episode += episodes_per_batch;
    batch_.replaced_calls = 0;
    batch_.stays.clear();
  }

 private:
  Recorder& recorder_;
  MPI_Comm communicator_;
  Batch batch_;
  /// So that a loop's sites are found without the lock.
  std::array<std::pair<const void*, SiteId>, 32> recent_{};
};

Recorder::Recorder(const Communicators& job)
    : job_(Communicator::duplicate(job.all())),
      nodes_(one_from_each(job.all(), job.neighbours().front())),
      clock_(NodeClock::agreed_in(job.node())),
      exchange_(job_.get()) {
  start_ns_ = now_ns();
}

Batch Recorder::first_batch_of(MPI_Comm communicator) {
  Batch batch{.ranks = members_of(communicator, job_.get())};
  batch.reaches_outside = std::erase(batch.ranks, MPI_UNDEFINED) > 0;
  if (batch.reaches_outside) return batch;
  std::ranges::sort(batch.ranks);
  batch.one_clock = std::ranges::all_of(
      batch.ranks, [&](int rank) { return nodes_[rank] == nodes_[batch.ranks.front()]; });
  // No proposal is ever made twice in a job.
  batch.communicator = largest(communicator, proposals_++ * nodes_.size() + rank_in(job_.get()));
  if (is_inter(communicator))
    batch.communicator = std::max(batch.communicator, largest(communicator, batch.communicator));
  return batch;
}

SiteId Recorder::site_of(const void* caller) {
  std::unique_lock lock(mutex_);
  if (const auto found = sites_.find(caller); found != sites_.end()) return found->second.id();
  lock.unlock();  // This takes the loader's lock, whose holder may be freeing a communicator.
  const CallSite site = CallSite::returning_to(caller);
  lock.lock();
  sites_.emplace(caller, site);
  return site.id();
}

void Recorder::post_closed_batches() {
  std::unique_lock lock(mutex_);
  const std::vector<Batch> batches = std::exchange(closed_, {});
  lock.unlock();
  for (const Batch& batch : batches) exchange_.post(batch);
}

std::unique_ptr<Observer> Recorder::observe(MPI_Comm communicator) {
  // With each new communicator, so that the stays of old ones do not pile up.
  post_closed_batches();
  exchange_.progress();
  return std::make_unique<Log>(*this, communicator);
}

std::optional<Profile> Recorder::finish() {
  const double wall_ns = ns_since(start_ns_);
  {
    const std::lock_guard lock(mutex_);
    for (Batch* const batch : std::exchange(filling_, {})) closed_.push_back(std::move(*batch));
  }
  post_closed_batches();
  Share mine{exchange_.finish()};
  for (const auto& [address, site] : sites_) mine.sites.push_back(site);
  const Communicator job = std::move(job_);
  Profile profile{.ranks = size_of(job.get()),
                  .nodes = count_different(nodes_),
                  .wall_ns = std::llround(combined(job.get(), wall_ns))};
  if (rank_in(job.get()) != 0) {
    send(job.get(), 0, gather_tag, to_bytes(nlohmann::json::to_cbor(mine)));
    return std::nullopt;
  }
  gather_into(profile, job.get(), mine);
  return profile;
}

}  // namespace barrier_bench::internal::drop_in

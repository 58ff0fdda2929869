#include "drop_in/profile/rank_totals.hpp"

#include <ctime>
#include <nlohmann/json.hpp>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Histogram, bits, counts, maximum)

namespace drop_in {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallSite, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Lateness, ns, squares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Times, imbalance_ns, barrier_ns, unsplit_ns, fast_ns, own,
                                   lateness)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Counts, calls, last_arrivals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Site, place, callers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Run, wall_ns, off_cpu_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, times, counts, sites, run)

RankTotals::Times RankTotals::Times::now() {
  return {static_cast<double>(now_ns()), 1e9 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
}

Tally::Run RankTotals::run() const {
  const Times now = is_recording() ? Times::now() : resumed_at_;
  const double wall_ns = recorded_.wall_ns + now.wall_ns - resumed_at_.wall_ns;
  const double cpu_ns = recorded_.cpu_ns + now.cpu_ns - resumed_at_.cpu_ns;
  return {wall_ns, {wall_ns - cpu_ns, rank_}};
}

void RankTotals::control(int level) {
  constexpr int stop = 0;
  constexpr int forget = 2;
  const std::lock_guard lock(mutex_);
  const Tally::Run so_far = run();
  recorded_ = {so_far.wall_ns, so_far.wall_ns - so_far.off_cpu_ns.first};
  resumed_at_ = Times::now();
  if (level == forget) {
    recorded_ = {};
    shares_ = gathered_ = {};
    reset_at_ticks_ = read(clock_.ticks);
  } else if (level != 3 && level != 4) {  // 3 and 4 ask for a report, which is always saved.
    is_recording_ = level != stop;
  }
}

SiteId RankTotals::site_returning_to(const void* caller) {
  std::unique_lock lock(mutex_);
  if (const auto found = ids_.find(caller); found != ids_.end()) return found->second;
  // Finding the site takes the loader's lock, whose holder may be in a barrier.
  lock.unlock();
  const CallSite place = CallSite::returning_to(caller);
  lock.lock();
  places_.emplace(place.id(), place);
  return ids_[caller] = place.id();
}

Tally RankTotals::convert(std::span<Call> calls, std::span<const int> callers) {
  const std::lock_guard lock(mutex_);
  Tally tally;
  const NodeClock clock = clock_;
  Origin latest = unrecorded;
  for (auto& [entry, exit, origin] : calls) {
    if (entry < reset_at_ticks_) origin = unrecorded;
    entry = clock.ns(entry);
    exit = clock.ns(exit);
    if (origin == unrecorded || std::exchange(latest, origin) == origin) continue;
    if (const auto [site, is_new] = tally.sites.try_emplace(site_of(origin)); is_new)
      site->second = {places_.at(site->first), {callers.begin(), callers.end()}};
  }
  return tally;
}

void RankTotals::add(const Tally& share) {
  const std::lock_guard lock(mutex_);
  shares_.add(share);
}

void RankTotals::gather(MPI_Comm communicator, int root) {
  std::unique_lock lock(mutex_);
  Tally all = std::exchange(shares_, {});
  all.add(Tally{.run = run()});
  lock.unlock();
  const bool is_root = rank_in(communicator) == root;
  const std::string mine = is_root ? "" : to_bytes(nlohmann::json::to_cbor(all));
  for (const std::string& bytes : gather_on(root, communicator, mine)) {
    if (!bytes.empty()) all.add(nlohmann::json::from_cbor(bytes).get<Tally>());
  }
  lock.lock();
  if (is_root) (rank_ == 0 ? gathered_ : shares_).add(all);
}

Tally RankTotals::gathered() {
  const std::lock_guard lock(mutex_);
  Tally all{.run = run()};
  all.add(gathered_);
  return all;
}

}  // namespace drop_in
}  // namespace barrier_bench::internal

#include "drop_in/profile/tally.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace barrier_bench::internal::drop_in {
namespace {

std::int64_t length_ns(const Stay& stay) { return stay.exit_ns - stay.entry_ns; }

/// What all the stays of one episode show together.
class Episode {
 public:
  Episode(std::span<const std::span<const Stay>> members, std::size_t index, bool one_clock) {
    std::int64_t first_exit_ns = never;
    std::int64_t entries_ns = 0;
    std::int64_t stays_ns = 0;
    for (const auto& stays : members) {
      const Stay& stay = stays[index];
      last_entry_ns_ = std::max(last_entry_ns_, stay.entry_ns);
      first_exit_ns = std::min(first_exit_ns, stay.exit_ns);
      shortest_ns_ = std::min(shortest_ns_, length_ns(stay));
      entries_ns += stay.entry_ns - members.front()[index].entry_ns;
      stays_ns += length_ns(stay);
    }
    // An exit before the last entry shows that the clocks differ after all, as containers' may.
    by_entries_ = one_clock && first_exit_ns >= last_entry_ns_;
    const std::int64_t ranks = std::ssize(members);
    const std::int64_t waits_ns = by_entries_ ? ranks * wait_ns(members.front()[index]) - entries_ns
                                              : stays_ns - ranks * shortest_ns_;
    has_late_rank_ = static_cast<double>(waits_ns) * static_cast<double>(ranks) >
                     static_cast<double>(stays_ns - waits_ns) * static_cast<double>(ranks - 1);
  }

  /// For the last rank to come.
  [[nodiscard]] std::int64_t wait_ns(const Stay& stay) const {
    return by_entries_ ? last_entry_ns_ - stay.entry_ns : length_ns(stay) - shortest_ns_;
  }
  /// Whether the others waited for the last rank, on average, for longer than the barrier itself
  /// took.
  [[nodiscard]] bool has_late_rank() const { return has_late_rank_; }

 private:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  std::int64_t last_entry_ns_ = -never;
  std::int64_t shortest_ns_ = never;
  bool by_entries_;
  bool has_late_rank_;
};

void add_by_rank(std::map<int, double>& sums, const std::map<int, double>& more, double weight) {
  for (const auto& [rank, value] : more) sums[rank] += weight * value;
}

}  // namespace

void Tally::add(const StaysByRank& stays, bool one_clock) {
  std::vector<int> ranks;
  std::vector<std::span<const Stay>> members;
  std::size_t episodes = std::numeric_limits<std::size_t>::max();
  for (const auto& [rank, column] : stays) {
    ranks.push_back(rank);
    members.emplace_back(column);
    episodes = std::min(episodes, column.size());
  }
  std::vector<SiteId> sites;
  // A loop's episodes are mostly like the one before.
  auto at_site = times.end();
  auto at_sites = counts.end();
  for (std::size_t index = 0; index < episodes; ++index) {
    const Episode episode(members, index, one_clock);
    std::optional<int> late;
    for (std::size_t member = 0; episode.has_late_rank() && !late; ++member) {
      if (episode.wait_ns(members[member][index]) == 0) late = ranks[member];
    }

    sites.clear();
    for (const auto& member : members) {
      const Stay& stay = member[index];
      if (sites.empty() || sites.back() != stay.site) sites.push_back(stay.site);
      if (at_site == times.end() || at_site->first != stay.site)
        at_site = times.try_emplace(stay.site).first;
      const auto wait_ns = static_cast<double>(episode.wait_ns(stay));
      Times& sums = at_site->second;
      sums.imbalance_ns += wait_ns;
      sums.barrier_ns += static_cast<double>(length_ns(stay)) - wait_ns;
      if (late && wait_ns > 0) sums.lateness_ns[*late] += wait_ns;
    }

    if (sites.size() > 1) {
      std::ranges::sort(sites);
      sites.erase(std::unique(sites.begin(), sites.end()), sites.end());
    }
    if (at_sites == counts.end() || !std::ranges::equal(at_sites->first, sites))
      at_sites = counts.try_emplace(sites).first;
    ++at_sites->second.calls;
    if (late) ++at_sites->second.last_arrivals[*late];
  }
}

void Tally::add_unsplit(std::span<const Stay> stays, int ranks) {
  for (const Stay& stay : stays) {
    times[stay.site].unsplit_ns += static_cast<double>(length_ns(stay));
    counts[{stay.site}].calls += 1.0 / ranks;
  }
}

void Tally::Times::add(const Times& more, double weight) {
  imbalance_ns += weight * more.imbalance_ns;
  barrier_ns += weight * more.barrier_ns;
  unsplit_ns += weight * more.unsplit_ns;
  add_by_rank(lateness_ns, more.lateness_ns, weight);
}

void Tally::Counts::add(const Counts& more) {
  calls += more.calls;
  add_by_rank(last_arrivals, more.last_arrivals, 1);
}

void Tally::add(const Tally& other) {
  replaced_calls += other.replaced_calls;
  for (const auto& [site, sums] : other.times) times[site].add(sums);
  for (const auto& [sites, counted] : other.counts) counts[sites].add(counted);
}

}  // namespace barrier_bench::internal::drop_in

// Splits the stays in barriers into imbalance and the barrier's own time, and sums them up by site.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace barrier_bench::internal::drop_in {

/// Of a place in the code. It is the same in all processes.
using SiteId = std::uint64_t;

/// Of one rank in one barrier, by that rank's clock.
struct Stay {
  std::int64_t entry_ns;
  std::int64_t exit_ns;
  SiteId site;
};

/// The same episodes of one communicator, from each of its members, by their ranks in the job.
using StaysByRank = std::map<int, std::vector<Stay>>;

/// Its size depends on the sites and ranks, and not on how often they met.
struct Tally {
  /// Sums over calls and ranks.
  struct Times {
    double imbalance_ns = 0;
    double barrier_ns = 0;
    double unsplit_ns = 0;
    /// The part of the imbalance that each rank caused by coming last.
    std::map<int, double> lateness_ns;

    void add(const Times& more, double weight = 1);
  };
  struct Counts {
    double calls = 0;
    std::map<int, double> last_arrivals;

    void add(const Counts& more);
  };

  void add(const StaysByRank& stays, bool one_clock);
  /// Stays that cannot be matched. Each of this job's `ranks` in the barrier adds its own.
  void add_unsplit(std::span<const Stay> stays, int ranks);
  void add(const Tally& other);

  std::map<SiteId, Times> times;
  /// By all the sites from which ranks entered an episode, in order. A compiler makes several sites
  /// of one line, and only names can tell at the end that such an episode is one call of that line.
  std::map<std::vector<SiteId>, Counts> counts;
  double replaced_calls = 0;
};

}  // namespace barrier_bench::internal::drop_in

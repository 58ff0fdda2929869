// Splits the time in barriers into imbalance and the barrier's own time, and sums it up by site.
#pragma once

#include <set>
#include <span>

#include "drop_in/handling.hpp"
#include "drop_in/profile/call_sites.hpp"
#include "support/statistics.hpp"

namespace barrier_bench::internal::drop_in {

/// A site, and who ran its barrier, in one word.
using Origin = std::uint64_t;
/// The origin of a call that was made while MPI_Pcontrol had the profile off.
inline constexpr Origin unrecorded = 0;

constexpr Origin origin_of(SiteId site, Handling handling) {
  return site << 8U | static_cast<Origin>(handling);
}
constexpr SiteId site_of(Origin origin) { return origin >> 8U; }
constexpr Handling handling_of(Origin origin) { return static_cast<Handling>(origin & 0xffU); }

/// One rank's call of one barrier, by that rank's clock.
struct Call {
  std::int64_t entry;
  std::int64_t exit;
  Origin origin;
};

/// One rank's calls, in nanoseconds.
struct RankCalls {
  int rank;
  std::span<const Call> calls;
};

/// The sums of a profile. Their size depends on the sites and ranks, and not on how often they met.
struct Tally {
  /// What one rank cost the others by coming last.
  struct Lateness {
    double ns = 0;
    double squares = 0;

    /// The effective number of delays: so many equal ones would give both sums.
    [[nodiscard]] double delays() const { return ns * ns / squares; }
  };
  /// Sums over calls and ranks.
  struct Times {
    double imbalance_ns = 0;
    double barrier_ns = 0;
    double unsplit_ns = 0;
    /// What a fast barrier would have in the place of `barrier_ns`.
    double fast_ns = 0;
    /// The terms of `barrier_ns`.
    Histogram own{.bits = 5};
    std::map<int, Lateness> lateness{};

    void add(const Times& more, double weight = 1);
  };
  struct Counts {
    double calls = 0;
    std::map<int, double> last_arrivals;

    void add(const Counts& more);
  };
  struct Site {
    CallSite place;
    std::set<int> callers;
  };
  /// Each of these is the most of any rank.
  struct Run {
    double wall_ns = 0;
    /// The time off the CPU, and the rank that had it.
    std::pair<double, int> off_cpu_ns{};
  };

  /// Adds some episodes, given the calls of all ranks of their communicator.
  void add(std::span<const RankCalls> columns, bool one_clock);
  /// Adds calls that cannot be matched with other ranks'. They stand for those of `ranks` ranks,
  /// out of `all` in the barrier.
  void add_unsplit(std::span<const Call> calls, double ranks, double all);
  void add(const Tally& other);

  std::map<Origin, Times> times{};
  /// The counts, by all the origins of an episode's calls, in order. A compiler makes several sites
  /// of one line, and only their names can tell at the end that such an episode is one call of that
  /// line.
  std::map<std::vector<Origin>, Counts> counts{};
  std::map<SiteId, Site> sites{};
  Run run{};
};

}  // namespace barrier_bench::internal::drop_in

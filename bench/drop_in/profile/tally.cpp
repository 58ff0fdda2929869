#include "drop_in/profile/tally.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace barrier_bench::internal::drop_in {
namespace {

/// The own time of a fast barrier, for each doubling of its ranks. It was measured at two ranks,
/// and the model gives 65 to 220 for whole nodes.
constexpr double fast_step_ns = 150;

std::int64_t length_ns(const Call& call) {
  return std::max<std::int64_t>(call.exit - call.entry, 0);
}

/// What all the calls of one episode show together.
class Episode {
 public:
  Episode(std::span<const RankCalls> columns, std::size_t index, bool one_clock) {
    const Call& first = columns.front().calls[index];
    std::int64_t first_exit_ns = never;
    std::int64_t entries_ns = 0;
    std::int64_t lengths_ns = 0;
    for (const RankCalls& column : columns) {
      const Call& call = column.calls[index];
      last_entry_ns_ = std::max(last_entry_ns_, call.entry);
      first_exit_ns = std::min(first_exit_ns, call.exit);
      shortest_ns_ = std::min(shortest_ns_, length_ns(call));
      entries_ns += call.entry - first.entry;
      lengths_ns += length_ns(call);
      has_one_origin_ &= call.origin == first.origin;
    }
    // An exit before the last entry shows that the clocks differ after all, as containers' may.
    by_entries_ = one_clock && first_exit_ns >= last_entry_ns_;
    const std::int64_t ranks = std::ssize(columns);
    const std::int64_t waits_ns =
        by_entries_ ? ranks * wait_ns(first) - entries_ns : lengths_ns - ranks * shortest_ns_;
    has_late_rank_ = static_cast<double>(waits_ns) * static_cast<double>(ranks) >
                     static_cast<double>(lengths_ns - waits_ns) * static_cast<double>(ranks - 1);
  }

  /// How long `call` waited for the last rank to come.
  [[nodiscard]] std::int64_t wait_ns(const Call& call) const {
    return by_entries_ ? last_entry_ns_ - call.entry : length_ns(call) - shortest_ns_;
  }
  /// Whether the others waited for the last rank, on average, for longer than the barrier itself
  /// took.
  [[nodiscard]] bool has_late_rank() const { return has_late_rank_; }
  [[nodiscard]] bool has_one_origin() const { return has_one_origin_; }

 private:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  std::int64_t last_entry_ns_ = -never;
  std::int64_t shortest_ns_ = never;
  bool by_entries_;
  bool has_late_rank_;
  bool has_one_origin_ = true;
};

/// What a batch adds for one origin. Every call pays for these sums, so they are flat.
struct Sums {
  explicit Sums(std::size_t columns) : lateness(columns), last_arrivals(columns) {}

  std::int64_t calls = 0;
  std::int64_t waits_ns = 0;
  std::int64_t own_ns = 0;
  Histogram own = Tally::Times().own;
  std::vector<Tally::Lateness> lateness;
  /// The episodes whose calls all have this origin, and who came last in them.
  std::int64_t episodes = 0;
  std::vector<std::int64_t> last_arrivals;
};

/// Adds episodes to a tally, each under the call site from which its ranks entered it.
class EpisodeAdder {
 public:
  EpisodeAdder(Tally& tally, std::span<const RankCalls> columns)
      : tally_(tally), columns_(columns) {}

  void add(std::size_t index, const Episode& episode) {
    const auto is_last = [&](const RankCalls& each) {
      return episode.wait_ns(each.calls[index]) == 0;
    };
    const std::ptrdiff_t late = episode.has_late_rank()
                                    ? std::ranges::find_if(columns_, is_last) - columns_.begin()
                                    : nobody;
    if (!episode.has_one_origin()) return add_mixed(index, episode, late);
    const Origin origin = columns_.front().calls[index].origin;
    if (origin == unrecorded) return;
    Sums& sums = sums_of(origin);
    add_calls(sums, columns_, index, episode, late);
    ++sums.episodes;
    if (late != nobody) ++sums.last_arrivals[late];
  }

  /// Moves the sums of all added episodes into the tally.
  void finish() {
    const double fast_ns = fast_step_ns * std::log2(columns_.size());
    for (const auto& [origin, sums] : by_origin_) {
      Tally::Times times{.imbalance_ns = static_cast<double>(sums.waits_ns),
                         .barrier_ns = static_cast<double>(sums.own_ns),
                         .fast_ns = fast_ns * static_cast<double>(sums.calls),
                         .own = sums.own};
      Tally::Counts counts{static_cast<double>(sums.episodes), {}};
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        const int rank = columns_[column].rank;
        if (sums.lateness[column].ns > 0) times.lateness[rank] = sums.lateness[column];
        if (const std::int64_t count = sums.last_arrivals[column])
          counts.last_arrivals[rank] = static_cast<double>(count);
      }
      tally_.times[origin].add(times);
      if (sums.episodes > 0) tally_.counts[{origin}].add(counts);
    }
  }

 private:
  static constexpr std::ptrdiff_t nobody = -1;

  Sums& sums_of(Origin origin) {
    if (std::exchange(latest_origin_, origin) != origin)
      latest_ = &by_origin_.try_emplace(origin, columns_.size()).first->second;
    return *latest_;
  }

  static void add_calls(Sums& sums, std::span<const RankCalls> columns, std::size_t index,
                        const Episode episode, std::ptrdiff_t late) {
    std::int64_t waits_ns = 0;
    for (const RankCalls& column : columns) {
      const std::int64_t wait_ns = episode.wait_ns(column.calls[index]);
      const std::int64_t own_ns = length_ns(column.calls[index]) - wait_ns;
      waits_ns += wait_ns;
      sums.own_ns += own_ns;
      sums.own.add(own_ns);
    }
    sums.calls += std::ssize(columns);
    sums.waits_ns += waits_ns;
    if (late == nobody) return;
    const auto ns = static_cast<double>(waits_ns);
    sums.lateness[late].ns += ns;
    sums.lateness[late].squares += ns * ns;
  }

  /// Adds an episode whose ranks came from different sites.
  [[gnu::noinline]] void add_mixed(std::size_t index, const Episode& episode, std::ptrdiff_t late) {
    std::set<Origin> origins;
    for (auto first = columns_.begin(), end = first; first != columns_.end(); first = end) {
      const Origin origin = first->calls[index].origin;
      while (end != columns_.end() && end->calls[index].origin == origin) ++end;
      if (origin == unrecorded) continue;
      origins.insert(origin);
      add_calls(sums_of(origin), {first, end}, index, episode, late);
    }
    Tally::Counts& counts = tally_.counts[{origins.begin(), origins.end()}];
    ++counts.calls;
    if (late != nobody) ++counts.last_arrivals[columns_[late].rank];
  }

  Tally& tally_;
  std::span<const RankCalls> columns_;
  std::map<Origin, Sums> by_origin_;
  Origin latest_origin_ = unrecorded;
  Sums* latest_ = nullptr;
};

}  // namespace

[[gnu::flatten]] void Tally::add(std::span<const RankCalls> columns, bool one_clock) {
  EpisodeAdder adder(*this, columns);
  for (std::size_t index = 0; index < columns.front().calls.size(); ++index)
    adder.add(index, Episode(columns, index, one_clock));
  adder.finish();
}

void Tally::add_unsplit(std::span<const Call> calls, double ranks, double all) {
  for (const Call& call : calls) {
    if (call.origin == unrecorded) continue;
    times[call.origin].unsplit_ns += ranks * static_cast<double>(length_ns(call));
    counts[{call.origin}].calls += ranks / all;
  }
}

void Tally::Times::add(const Times& more, double weight) {
  imbalance_ns += weight * more.imbalance_ns;
  barrier_ns += weight * more.barrier_ns;
  unsplit_ns += weight * more.unsplit_ns;
  fast_ns += weight * more.fast_ns;
  own.add(more.own);
  for (const auto& [rank, each] : more.lateness) {
    lateness[rank].ns += weight * each.ns;
    lateness[rank].squares += weight * weight * each.squares;
  }
}

void Tally::Counts::add(const Counts& more) {
  calls += more.calls;
  for (const auto& [rank, count] : more.last_arrivals) last_arrivals[rank] += count;
}

void Tally::add(const Tally& other) {
  for (const auto& [origin, sums] : other.times) times[origin].add(sums);
  for (const auto& [origins, counted] : other.counts) counts[origins].add(counted);
  for (const auto& [id, site] : other.sites)
    sites.emplace(id, site).first->second.callers.insert(site.callers.begin(), site.callers.end());
  run = {std::max(run.wall_ns, other.run.wall_ns), std::max(run.off_cpu_ns, other.run.off_cpu_ns)};
}

}  // namespace barrier_bench::internal::drop_in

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
  Episode(std::span<const Column> columns, std::size_t index, bool one_clock) {
    const Call& first = columns.front().calls[index];
    std::int64_t first_exit_ns = never;
    std::int64_t entries_ns = 0;
    std::int64_t lengths_ns = 0;
    for (const Column& column : columns) {
      const Call& call = column.calls[index];
      last_entry_ns_ = std::max(last_entry_ns_, call.entry);
      first_exit_ns = std::min(first_exit_ns, call.exit);
      shortest_ns_ = std::min(shortest_ns_, length_ns(call));
      entries_ns += call.entry - first.entry;
      lengths_ns += length_ns(call);
    }
    // An exit before the last entry shows that the clocks differ after all, as containers' may.
    by_entries_ = one_clock && first_exit_ns >= last_entry_ns_;
    const std::int64_t ranks = std::ssize(columns);
    const std::int64_t waits_ns =
        by_entries_ ? ranks * wait_ns(first) - entries_ns : lengths_ns - ranks * shortest_ns_;
    has_late_rank_ = static_cast<double>(waits_ns) * static_cast<double>(ranks) >
                     static_cast<double>(lengths_ns - waits_ns) * static_cast<double>(ranks - 1);
  }

  /// For the last rank to come.
  [[nodiscard]] std::int64_t wait_ns(const Call& call) const {
    return by_entries_ ? last_entry_ns_ - call.entry : length_ns(call) - shortest_ns_;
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

/// Counts a call of each episode at its origins.
class EpisodeAdder {
 public:
  EpisodeAdder(Tally& tally, std::span<const Column> columns)
      : tally_(tally), columns_(columns), fast_ns_(fast_step_ns * std::log2(columns.size())) {}

  void add(std::size_t index, const Episode& episode) {
    const auto is_last = [&](const Column& each) {
      return episode.wait_ns(each.calls[index]) == 0;
    };
    late_ = episode.has_late_rank() ? std::ranges::find_if(columns_, is_last)->rank : nobody;
    origins_.clear();
    for (const Column& column : columns_) {
      const Call& call = column.calls[index];
      if (call.origin == unrecorded) continue;
      if (origins_.empty() || origins_.back() != call.origin) turn_to(call.origin);
      const std::int64_t wait_ns = episode.wait_ns(call);
      waits_ns_ += static_cast<double>(wait_ns);
      times_->barrier_ns += static_cast<double>(length_ns(call) - wait_ns);
      times_->fast_ns += fast_ns_;
      times_->own.add(length_ns(call) - wait_ns);
    }
    if (origins_.empty()) return;
    book_waits();
    count();
  }

 private:
  static constexpr int nobody = -1;

  void turn_to(Origin origin) {
    if (!origins_.empty()) book_waits();
    origins_.push_back(origin);
    if (std::exchange(origin_, origin) != origin) times_ = &tally_.times[origin];
  }

  void book_waits() {
    const double ns = std::exchange(waits_ns_, 0);
    times_->imbalance_ns += ns;
    if (late_ == nobody || ns == 0) return;
    Tally::Lateness& lateness = times_->lateness[late_];
    lateness.ns += ns;
    lateness.squares += ns * ns;
  }

  void count() {
    if (origins_.size() > 1) {
      std::ranges::sort(origins_);
      origins_.erase(std::unique(origins_.begin(), origins_.end()), origins_.end());
    }
    if (counts_ == tally_.counts.end() ||
        !std::ranges::equal(counts_->first, origins_, std::equal_to()))
      counts_ = tally_.counts.try_emplace(origins_).first;
    ++counts_->second.calls;
    if (late_ != nobody) ++counts_->second.last_arrivals[late_];
  }

  Tally& tally_;
  std::span<const Column> columns_;
  double fast_ns_;
  int late_ = nobody;
  std::vector<Origin> origins_;
  double waits_ns_ = 0;
  /// A loop's episodes are mostly like the one before, so these are kept.
  Origin origin_ = unrecorded;
  Tally::Times* times_ = nullptr;
  decltype(Tally::counts)::iterator counts_ = tally_.counts.end();
};

}  // namespace

void Tally::add(std::span<const Column> columns, bool one_clock) {
  EpisodeAdder adder(*this, columns);
  for (std::size_t index = 0; index < columns.front().calls.size(); ++index)
    adder.add(index, Episode(columns, index, one_clock));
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

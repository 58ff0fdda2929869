#include "benchmark/measure/deadlock_watch.hpp"

#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal {

DeadlockWatch::DeadlockWatch(ControlBlock control_block, const Seating& team, int rank,
                             std::uint32_t serial, std::span<const std::byte> memory)
    : control_block_(control_block),
      team_(team),
      rank_(rank),
      serial_(serial),
      memory_(memory),
      latest_{now_ns()} {}

DeadlockWatch::~DeadlockWatch() { control_block_[rank_].finished_order = serial_; }

void DeadlockWatch::note_idle_poll() const {
  control_block_[rank_].idle_polls.fetch_add(1, std::memory_order_relaxed);
}

DeadlockWatch::Snapshot DeadlockWatch::snapshot() const {
  Snapshot taken{now_ns()};
  for (const int rank : team_.ranks) {
    taken.idle_polls.push_back(control_block_[rank].idle_polls);
    taken.episodes.push_back(control_block_[rank].inside);
  }
  taken.digest = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(memory_.data()), memory_.size()});
  return taken;
}

bool DeadlockWatch::is_still_since(const Snapshot& earlier, const Snapshot& now) const {
  constexpr std::int64_t fewest_polls = 10;
  if (now.episodes != earlier.episodes || now.digest != earlier.digest) return false;
  for (int member = 0; member < team_.size(); ++member) {
    const bool has_finished = control_block_[team_.ranks[member]].finished_order == serial_;
    if (!has_finished && now.idle_polls[member] < earlier.idle_polls[member] + fewest_polls)
      return false;
  }
  return true;
}

std::vector<int> DeadlockWatch::stuck_ranks() {
  constexpr double span_ns = 300e6;
  constexpr int spans_needed = 3;
  note_idle_poll();
  if (ns_since(latest_.taken_ns) < span_ns) return {};
  const Snapshot earlier = std::exchange(latest_, snapshot());
  still_spans_ = is_still_since(earlier, latest_) ? still_spans_ + 1 : 0;
  std::vector<int> stuck;
  for (int member = 0; member < team_.size() && still_spans_ >= spans_needed; ++member) {
    if (latest_.episodes[member] != 0) stuck.push_back(team_.ranks[member]);
  }
  return stuck;
}

}  // namespace barrier_bench::internal

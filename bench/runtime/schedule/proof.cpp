#include "runtime/schedule/proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>

#include "runtime/limits.hpp"

namespace barrier_bench::internal {
namespace {

void check_peer(int rank, int peer, int size) {
  if (peer < 0 || peer >= size) {
    throw WrongBarrier(
        fmt::format("rank {} names rank {}, but the ranks are 0 to {}", rank, peer, size - 1));
  }
}

/// For each receiver, its signals by sender and then in the order of sending.
std::vector<std::vector<Link>> signals_by_receiver(const TeamSchedule& schedule) {
  const auto size = static_cast<int>(schedule.size());
  std::vector<std::vector<Link>> inbox(size);
  for (int sender = 0; sender < size; ++sender) {
    for (int step = 0; step < std::ssize(schedule[sender]); ++step) {
      for (const int receiver : schedule[sender][step].signal) {
        check_peer(sender, receiver, size);
        inbox[receiver].push_back({sender, step, receiver});
      }
    }
  }
  return inbox;
}

/// Puts a rank's signals into the order of its awaits.
std::vector<Link> pair_up(int rank, int size, const Schedule& steps,
                          const std::vector<Link>& signals) {
  std::vector<Link> awaited;
  std::vector<int> taken(signals.size());  // Counted at each sender's first signal.
  for (const Step& step : steps) {
    for (const int sender : step.await) {
      check_peer(rank, sender, size);
      const auto [first, last] = std::ranges::equal_range(signals, sender, {}, &Link::sender);
      if (first == last || first + taken[first - signals.begin()] == last) {
        throw WrongBarrier(
            fmt::format("rank {} awaits a signal that rank {} never sends", rank, sender));
      }
      awaited.push_back(first[taken[first - signals.begin()]++]);
    }
  }
  for (std::size_t next = 0; next < signals.size(); next += taken[next]) {
    if (taken[next] == 0) {
      throw WrongBarrier(fmt::format("rank {} sends a signal that rank {} never awaits",
                                     signals[next].sender, rank));
    }
  }
  return awaited;
}

/// The ranks whose entry somebody has heard of, and the longest chain of signals that told it.
struct Knowledge {
  static constexpr int word_bits = 64;
  std::vector<std::uint64_t> entered;
  int depth = 0;

  Knowledge(int rank, int size) : entered((size + word_bits - 1) / word_bits) {
    entered[rank / word_bits] = std::uint64_t{1} << (rank % word_bits);
  }
  [[nodiscard]] bool has_heard_of(int rank) const {
    return ((entered[rank / word_bits] >> (rank % word_bits)) & 1U) != 0;
  }
  [[nodiscard]] int count() const {
    return std::transform_reduce(entered.begin(), entered.end(), 0, std::plus(),
                                 std::popcount<std::uint64_t>);
  }
  void hear(const Knowledge& sender) {
    for (std::size_t word = 0; word < entered.size(); ++word) entered[word] |= sender.entered[word];
    depth = std::max(depth, sender.depth + 1);
  }
};

/// Runs one episode of a schedule on paper, and tracks what each rank has heard of.
class Simulation {
 public:
  Simulation(const TeamSchedule& schedule, const std::vector<std::vector<Link>>& awaited)
      : schedule_(schedule), awaited_(awaited), runnable_(schedule.size()) {
    std::iota(runnable_.begin(), runnable_.end(), 0);
    for (const int rank : runnable_) ranks_.push_back({.knowledge = Knowledge(rank, size())});
    while (!runnable_.empty()) {
      const int rank = runnable_.back();
      runnable_.pop_back();
      advance(rank);
    }
  }

  void require_nobody_blocks() const {
    for (int rank = 0; rank < size(); ++rank) {
      if (ranks_[rank].blocked_on == nobody) continue;
      throw WrongBarrier(fmt::format("deadlock: rank {} waits for ever for rank {} in step {}",
                                     rank, ranks_[rank].blocked_on, ranks_[rank].step));
    }
  }

  void require_exits_follow_entries() const {
    for (int rank = 0; rank < size(); ++rank) {
      if (ranks_[rank].knowledge.count() == size()) continue;
      for (int other = 0; other < size(); ++other) {
        if (ranks_[rank].knowledge.has_heard_of(other)) continue;
        throw WrongBarrier(
            fmt::format("rank {} can leave before rank {} has entered", rank, other));
      }
    }
  }

  void record_depths(Proof& proof) const {
    for (const Rank& rank : ranks_) {
      proof.depth = std::max(proof.depth, rank.knowledge.depth);
      std::vector<int>& steps = proof.depth_before.emplace_back();
      for (const Sent& sent : rank.sent) steps.push_back(sent.depth);
    }
  }

 private:
  static constexpr int nobody = -1;

  struct Sent {
    std::unique_ptr<Knowledge> knowledge;  // Freed once all receivers have it.
    std::size_t unheard;
    int depth;
  };

  struct Rank {
    Knowledge knowledge;
    std::vector<Sent> sent{};  // One for each step that has begun.
    std::size_t step = 0;
    std::size_t awaits_in_step = 0;
    std::size_t awaits = 0;
    int blocked_on = nobody;
  };

  [[nodiscard]] int size() const { return static_cast<int>(schedule_.size()); }

  /// Sends what `rank` knows to its receivers, and unblocks those that were waiting for it.
  void send(int rank, const std::vector<int>& receivers) {
    const Knowledge& known = ranks_[rank].knowledge;
    ranks_[rank].sent.push_back({receivers.empty() ? nullptr : std::make_unique<Knowledge>(known),
                                 receivers.size(), known.depth});
    for (const int receiver : receivers) {
      if (ranks_[receiver].blocked_on != rank) continue;
      ranks_[receiver].blocked_on = nobody;
      runnable_.push_back(receiver);
    }
  }

  /// Runs the rank's steps until it has finished, or awaits a signal that has not been sent.
  void advance(int rank) {
    Rank& self = ranks_[rank];
    for (; self.step < schedule_[rank].size(); ++self.step, self.awaits_in_step = 0) {
      const Step& step = schedule_[rank][self.step];
      if (self.sent.size() == self.step) send(rank, step.signal);
      for (; self.awaits_in_step < step.await.size(); ++self.awaits_in_step, ++self.awaits) {
        const Link& link = awaited_[rank][self.awaits];
        if (link.sending_step >= std::ssize(ranks_[link.sender].sent)) {
          self.blocked_on = link.sender;
          return;
        }
        Sent& sent = ranks_[link.sender].sent[link.sending_step];
        self.knowledge.hear(*sent.knowledge);
        if (--sent.unheard == 0) sent.knowledge.reset();
      }
    }
  }

  const TeamSchedule& schedule_;
  const std::vector<std::vector<Link>>& awaited_;
  std::vector<Rank> ranks_;
  std::vector<int> runnable_;
};

}  // namespace

TeamSchedule schedule_all_ranks(const std::function<Schedule(const Participant&)>& rule,
                                const Participant& anyone) {
  TeamSchedule schedule;
  std::size_t signals = 0;
  Participant self = anyone;
  for (self.rank = 0; self.rank < self.size; ++self.rank) {
    try {
      schedule.push_back(rule(self));
    } catch (const std::exception& error) {
      throw WrongBarrier(fmt::format("the schedule of rank {} threw: {}", self.rank, error.what()));
    }
    for (const Step& step : schedule.back()) signals += step.signal.size();
    if (signals > most_signals) {
      throw Error(fmt::format("at {} ranks it has more than the limit of {} signals", self.size,
                              most_signals));
    }
  }
  return schedule;
}

std::size_t count_signals(const TeamSchedule& schedule) {
  std::size_t signals = 0;
  for (const Schedule& steps : schedule) {
    for (const Step& step : steps) signals += step.signal.size();
  }
  return signals;
}

Proof prove(const TeamSchedule& schedule) {
  const auto size = static_cast<int>(schedule.size());
  Proof proof{.awaited = signals_by_receiver(schedule)};
  for (int rank = 0; rank < size; ++rank) {
    proof.awaited[rank] = pair_up(rank, size, schedule[rank], proof.awaited[rank]);
  }
  const Simulation simulation(schedule, proof.awaited);
  simulation.require_nobody_blocks();
  simulation.require_exits_follow_entries();
  simulation.record_depths(proof);
  return proof;
}

}  // namespace barrier_bench::internal

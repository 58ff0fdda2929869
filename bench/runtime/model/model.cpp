// A message with the one-way time L keeps its sender for a share of L, travels for L, and keeps its
// receiver for another share. So a lone one takes 1.5 L.
//
// In shared memory, with the core-to-core latency h, a lone flag takes 2 h:
// - A write takes the line from all who hold or poll it, which takes the greatest h to any of them.
//   Writes to one line queue up. An add keeps its rank until it is done, and a store for a share.
// - If pollers of the line have to go on waiting, the nearest fetches it back before the next
// write.
// - A read takes the h from the last writer, unless the rank has just read or written that line.
#include "runtime/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <queue>
#include <span>
#include <tuple>
#include <utility>

namespace barrier_bench::internal {
namespace {

// The shares of a message's one-way time for which it keeps its sender, and its receiver. They
// were fitted to the EPYC barriers of docs/results.md, and their sum sets the time of `linear`.
constexpr double send_share = 0.3;
constexpr double receive_share = 0.2;
// A core's stores overlap, and so do its reads of swept flags, and the reads of one line: each
// follows by this share of its trip. On an EPYC, 0.09 to 0.22 was measured for reads of lines that
// one core had written. The other cases are assumed.
constexpr double overlap_share = 0.25;

/// When something happened, and the transfer that led to it.
struct Moment {
  double ns = 0;
  int after = Transfer::none;
};

/// The later of two moments.
Moment later(Moment mine, Moment theirs) { return theirs.ns >= mine.ns ? theirs : mine; }

/// Runs each rank's accesses in the order of time. A subclass says what they cost.
class Player {
 public:
  Player(const Wiring& wiring, const PairTime& pair_ns)
      : wiring_(wiring),
        pair_ns_(pair_ns),
        ranks_(wiring.accesses.size()),
        first_word_(ranks_.size() + 1) {
    std::partial_sum(wiring.words.per_rank.begin(), wiring.words.per_rank.end(),
                     first_word_.begin() + 1);
    writes_.resize(first_word_.back());
    for (int rank = 0; rank < ranks(); ++rank) go_on_with(rank, wiring_.accesses[rank]);
  }
  virtual ~Player() = default;

  /// Plays several episodes back to back for their mean time. In full detail, one more that all
  /// ranks enter together gives the transfers.
  Prediction predict(Detail detail) {
    // Some barriers alternate between short and long episodes. Two even that out in large ones.
    const int in_small_ones = detail == Detail::full ? 24 : 4;
    const int counted = writes_.size() + ranks_.size() < 4000 ? in_small_ones : 2;
    const int warm_up = counted / 2;
    ends_ns_.resize(warm_up + counted + 3);
    play_through(warm_up + counted + 1);
    const double period_ns = (ends_ns_[warm_up + counted] - ends_ns_[warm_up]) / counted;
    if (detail == Detail::rough) return {period_ns};

    origin_ns_ = std::ranges::max(ends_ns_);
    for (Rank& rank : ranks_) rank.now = {origin_ns_};
    tracing_ = true;
    play_through(warm_up + counted + 2);
    return {period_ns, std::move(transfers_)};
  }

 protected:
  /// A rank that waits until `word` has had so many `writes`.
  struct Blocked {
    int rank;
    int word;
    int writes;
  };

  /// Both move the rank's time `now` on by the cost of the access. write() returns the time at
  /// which others can begin to read.
  virtual double write(int rank, const WordAccess& access, int word, Moment& now) = 0;
  virtual void read(int rank, const WordAccess& access, int word, int episode, Moment& now) = 0;
  /// Whether the order of different ranks' accesses changes their cost.
  [[nodiscard]] virtual bool ranks_contend() const = 0;
  /// The list of blocked ranks that a write to `word` may wake.
  virtual std::vector<Blocked>& blocked_at(int word) = 0;

  [[nodiscard]] int words() const { return first_word_.back(); }
  [[nodiscard]] int ranks() const { return static_cast<int>(ranks_.size()); }
  [[nodiscard]] int writes_to(int word) const { return writes_[word]; }
  [[nodiscard]] bool is_met(const Blocked& waiter) const {
    return writes_[waiter.word] >= waiter.writes;
  }
  [[nodiscard]] double between(int one, int other) const {
    return one == other ? 0 : pair_ns_(one, other);
  }

  /// Records a transfer, if this is the episode that is traced. Returns the moment of its receipt.
  Moment trace(int sender, int receiver, double sent_ns, Moment received) {
    if (!tracing_ || sender == receiver) return received;
    transfers_.push_back({sender, receiver, std::max(sent_ns - origin_ns_, 0.0),
                          received.ns - origin_ns_, received.after});
    return {received.ns, static_cast<int>(transfers_.size()) - 1};
  }

 private:
  struct Rank {
    Moment now;
    int episode = 1;
    /// What is left of the episode, and of each branch that it has taken: the innermost last.
    std::vector<std::span<const WordAccess>> left;
  };

  /// Advances the ranks, the earliest first, until all have passed `last_episode`.
  void play_through(int last_episode) {
    for (int rank = 0; rank < ranks(); ++rank) enqueue(rank, ranks_[rank].now.ns);
    while (!queue_.empty()) {
      const int rank = std::get<2>(queue_.top());
      queue_.pop();
      Rank& self = ranks_[rank];
      bool blocked = false;
      do {
        if (!self.left.empty()) {
          blocked = !advance(rank);
        } else {
          ends_ns_[self.episode] = std::max(ends_ns_[self.episode], self.now.ns);
          go_on_with(rank, wiring_.accesses[rank]);
          blocked = ++self.episode > last_episode;
        }
      } while (!blocked && (!ranks_contend() || queue_.empty() ||
                            Event{self.now.ns, false, rank} < queue_.top()));
      if (!blocked) enqueue(rank, self.now.ns);
    }
    for (int rank = 0; rank < ranks(); ++rank) {
      if (ranks_[rank].episode > last_episode) continue;
      const WordAccess& access = ranks_[rank].left.back().front();
      throw Error(fmt::format("by its accesses, rank {} waits for ever for word {} of rank {}",
                              rank, access.index, access.owner));
    }
  }

  /// Makes `accesses` the next that the rank runs, before what it had left.
  void go_on_with(int rank, std::span<const WordAccess> accesses) {
    if (!accesses.empty()) ranks_[rank].left.push_back(accesses);
  }

  [[nodiscard]] int word_of(const WordAccess& access) const {
    wiring_.words.require(access.owner, access.index);
    return first_word_[access.owner] + access.index;
  }

  /// At equal times a rank that goes on comes before one that was woken: it has the line already.
  void enqueue(int rank, double ns, bool woken = false) { queue_.emplace(ns, woken, rank); }

  /// Runs the rank's next access. Returns false if the rank has to wait for another.
  bool advance(int rank) {
    Rank& self = ranks_[rank];
    const WordAccess& access = self.left.back().front();
    const Blocked goal{rank, word_of(access), access.writes * self.episode};
    if (access.kind != WordAccess::Kind::await) {
      ++writes_[goal.word];
      wake(goal.word, write(rank, access, goal.word, self.now));
    } else if (is_met(goal)) {
      read(rank, access, goal.word, self.episode, self.now);
    } else {
      blocked_at(goal.word).push_back(goal);
      return false;
    }
    const std::span<const WordAccess> rest = self.left.back().subspan(1);
    self.left.pop_back();
    go_on_with(rank, rest);
    if (access.kind != WordAccess::Kind::add) return true;
    go_on_with(rank, is_met(goal) ? access.if_last : access.otherwise);
    // A rank that was not the last starts to poll at once, so that the adds which queue up behind
    // its own find it polling.
    return is_met(goal) || self.left.empty() || advance(rank);
  }

  void wake(int word, double ns) {
    std::erase_if(blocked_at(word), [&](const Blocked& waiter) {
      if (is_met(waiter)) enqueue(waiter.rank, ns, /*woken=*/true);
      return is_met(waiter);
    });
  }

  using Event = std::tuple<double, bool, int>;

  const Wiring& wiring_;
  const PairTime& pair_ns_;
  std::vector<Rank> ranks_;
  std::vector<int> first_word_;
  std::vector<int> writes_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> queue_;
  /// By episode: when the last rank left it.
  std::vector<double> ends_ns_;
  bool tracing_ = false;
  double origin_ns_ = 0;
  std::vector<Transfer> transfers_;
};

/// Plays a barrier whose signals are MPI messages.
class Messages final : public Player {
 public:
  using Player::Player;

 private:
  struct Message {
    int sender;
    Moment sent;
  };
  /// A sender can be one episode ahead of its receiver.
  struct Mailbox {
    std::array<Message, 2> by_episode;
    std::vector<Blocked> blocked;
  };

  double write(int rank, const WordAccess& access, int word, Moment& now) override {
    mailboxes_[word].by_episode[writes_to(word) % 2] = {rank, now};
    now.ns += send_share * between(rank, access.owner);
    return now.ns;
  }

  void read(int rank, const WordAccess& /*access*/, int word, int episode, Moment& now) override {
    const auto& [sender, sent] = mailboxes_[word].by_episode[episode % 2];
    const double one_way_ns = between(sender, rank);
    now = later(now, {sent.ns + (send_share + 1) * one_way_ns, sent.after});
    now = trace(sender, rank, sent.ns, {now.ns + receive_share * one_way_ns, now.after});
  }

  [[nodiscard]] bool ranks_contend() const override { return false; }
  std::vector<Blocked>& blocked_at(int word) override { return mailboxes_[word].blocked; }

  std::vector<Mailbox> mailboxes_ = std::vector<Mailbox>(words());
};

/// Plays a barrier whose signals are words in cache lines, which move from core to core.
class SharedMemory final : public Player {
 public:
  SharedMemory(const Wiring& wiring, Spacing spacing, const PairTime& core_to_core_ns)
      : Player(wiring, core_to_core_ns) {
    // Narrow padding puts all ranks' words in a row; otherwise each rank's begin a line.
    std::size_t start = 0;
    std::size_t latest = SIZE_MAX;
    for (int rank = 0; rank < ranks(); ++rank) {
      const std::vector<std::size_t> offsets = wiring.words.offsets(rank, spacing.padding);
      for (auto offset = offsets.begin(); offset + 1 != offsets.end(); ++offset) {
        const std::size_t line = (start + *offset) / spacing.line_bytes;
        if (std::exchange(latest, line) != line) lines_.emplace_back();
        line_of_word_.push_back(static_cast<int>(lines_.size()) - 1);
      }
      start = spacing.shares_lines() ? start + offsets.back() : (latest + 1) * spacing.line_bytes;
    }
  }

 private:
  struct Line {
    /// The last writer, and who has read the line since.
    int owner = 0;
    std::vector<int> readers;
    std::vector<Blocked> pollers;
    double write_began_ns = 0;
    Moment readable;
    double writable_ns = 0;
    int version = 0;
  };

  Line& line_of(int word) { return lines_[line_of_word_[word]]; }
  [[nodiscard]] bool ranks_contend() const override { return true; }
  std::vector<Blocked>& blocked_at(int word) override { return line_of(word).pollers; }

  double write(int rank, const WordAccess& access, int word, Moment& now) override {
    Line& line = line_of(word);
    // Every other copy must be taken away. Of those who go on polling, the nearest fetches it back.
    double trip_ns = between(rank, line.owner);
    double way_back_ns = HUGE_VAL;
    for (const int reader : line.readers) trip_ns = std::max(trip_ns, between(rank, reader));
    for (const Blocked& poller : line.pollers) {
      const double ns = between(rank, poller.rank);
      trip_ns = std::max(trip_ns, ns);
      if (!is_met(poller)) way_back_ns = std::min(way_back_ns, ns);
    }
    const Moment start =
        line.writable_ns > now.ns ? Moment{line.writable_ns, line.readable.after} : now;
    Moment done{start.ns + trip_ns, start.after};
    if (access.kind == WordAccess::Kind::add) {
      now = done = trace(line.owner, rank, start.ns, done);
    } else {
      now.ns += overlap_share * trip_ns;
    }
    line.owner = rank;
    line.readers.clear();
    line.write_began_ns = start.ns;
    line.readable = done;
    line.writable_ns = done.ns + (way_back_ns == HUGE_VAL ? 0 : way_back_ns);
    ++line.version;
    return done.ns;
  }

  void read(int rank, const WordAccess& access, int word, int /*episode*/, Moment& now) override {
    Line& line = line_of(word);
    const std::pair<const Line*, int> copy{&line, line.version};
    if (std::exchange(last_read_[rank], copy) == copy) return;
    const double trip_ns = between(line.owner, rank);
    if (access.swept) now.ns -= (1 - overlap_share) * trip_ns;
    now = later(now, line.readable);
    if (rank == line.owner) return;
    line.readable.ns = now.ns + overlap_share * trip_ns;
    now = trace(line.owner, rank, line.write_began_ns, {now.ns + trip_ns, now.after});
    line.readers.push_back(rank);
    line.writable_ns = std::max(line.writable_ns, now.ns);
  }

  std::vector<Line> lines_;
  std::vector<int> line_of_word_;
  /// By rank: the line that it read last, and that line's version.
  std::vector<std::pair<const Line*, int>> last_read_ = decltype(last_read_)(ranks());
};

}  // namespace

std::vector<Transfer> Prediction::critical_path() const {
  if (transfers.empty()) return {};
  std::vector<Transfer> path{std::ranges::max(transfers, {}, &Transfer::received_ns)};
  while (path.back().after != Transfer::none) path.push_back(transfers[path.back().after]);
  std::ranges::reverse(path);
  return path;
}

Prediction Modelled::predict(const PairTime& pair_ns, Detail detail) const {
  return transport == Transport::mpi ? Messages(wiring, pair_ns).predict(detail)
                                     : SharedMemory(wiring, spacing, pair_ns).predict(detail);
}

double bound_ns(int ranks, const PairTime& core_to_core_ns) {
  // The time from any one rank to all others is a bound, and a rank far from rank 0 gives a high
  // one.
  int edge = 0;
  for (int rank = 1; rank < ranks; ++rank) {
    if (edge == 0 || core_to_core_ns(0, rank) > core_to_core_ns(0, edge)) edge = rank;
  }
  // Dijkstra's search for the rank that its news reaches last.
  std::vector<std::pair<double, int>> unreached;
  for (int rank = 0; rank < ranks; ++rank) {
    if (rank != edge) unreached.emplace_back(HUGE_VAL, rank);
  }
  std::pair<double, int> latest{0, edge};
  while (!unreached.empty()) {
    for (auto& [ns, rank] : unreached) {
      if (ns > latest.first) ns = std::min(ns, latest.first + core_to_core_ns(latest.second, rank));
    }
    const auto next = std::ranges::min_element(unreached);
    latest = *next;
    unreached.erase(next);
  }
  return latest.first;
}

}  // namespace barrier_bench::internal

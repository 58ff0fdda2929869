#include "measure/inspector.hpp"

#include <fmt/format.h>

#include <random>
#include <thread>

#include "measure/timing.hpp"
#include "runtime/clock.hpp"

namespace barrier_bench {
namespace {

constexpr int entering_tag = 1;
constexpr int left_tag = 2;

class Abandoned : public std::exception {};

class Inspector {
 public:
  Inspector(Barrier& barrier, const Order& order, const Job& job, MPI_Comm team, Board board)
      : barrier_(barrier),
        order_(order),
        team_(team),
        board_(board),
        rank_(job.rank()),
        size_(size_of(team)) {
    for (int rank = 0; rank < size_; ++rank) {
      if (job.shares_memory_with(rank)) neighbours_.push_back(rank);
    }
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// The late rank holds back until all others are about to enter, and listens for one that says
  /// it has left. That needs no clock and no shared memory, so it works across nodes.
  void with_late_ranks() {
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      const auto late = static_cast<int>((order_.first + episode) % size_);
      if (rank_ == late) {
        hear_from_the_others(entering_tag);
        listen_for_early_exits();
        pass(episode);
        hear_from_the_others(left_tag);
      } else {
        send(team_, late, entering_tag);
        pass(episode);
        send(team_, late, left_tag);
      }
    }
  }

  /// Mostly back to back, where episodes overlap, with short stalls and now and then a yield.
  void with_random_delays(std::uint32_t seed) {
    std::seed_seq seeds{seed, order_.serial, static_cast<std::uint32_t>(rank_)};
    std::minstd_rand random(seeds);
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      const auto draw = static_cast<std::int64_t>(random());
      if (draw % 16 == 0) delay(draw / 16 % 2000, /*yield=*/false);
      if (draw % 1024 == 1) std::this_thread::yield();
      if (!pass(episode)) return;
    }
  }

 private:
  void hear_from_the_others(int tag) const {
    for (int rank = 0; rank < size_; ++rank) {
      if (rank != rank_) receive(team_, rank, tag);
    }
  }

  void listen_for_early_exits() {
    // In turns too, since under load the time could pass before the others have had a CPU.
    constexpr double patience_ns = 300'000;
    constexpr int fewest_turns = 3;
    const std::int64_t start = now_ns();
    for (int turn = 0; turn < fewest_turns || ns_since(start) < patience_ns; ++turn) {
      std::this_thread::yield();
      const int early = probe(team_, MPI_ANY_SOURCE, left_tag);
      if (early == MPI_PROC_NULL) continue;
      report(fmt::format("rank {} left before rank {} had entered", early, rank_));
      return;
    }
  }

  /// Two notes take turns: a fast rank writes the next while a slow one still reads this one.
  /// Returns false if the barrier had to be abandoned.
  bool pass(std::int64_t episode) {
    const std::uint64_t note =
        (std::uint64_t{order_.serial} << 32U) + static_cast<std::uint64_t>(episode);
    board_[rank_].note(episode) = note;
    try {
      const Inside inside(board_[rank_], episode);
      barrier_.wait();
    } catch (const Abandoned&) {
      return false;
    }
    for (const int other : neighbours_) {
      const std::uint64_t seen = board_[other].note(episode);
      if (seen == note) continue;
      const auto [early, late] = seen < note ? std::pair(rank_, other) : std::pair(other, rank_);
      report(fmt::format("rank {} left before rank {} had entered, or did not see what it wrote",
                         early, late));
      break;
    }
    return true;
  }

  /// Only the first fault on a node counts; the others follow from it.
  void report(std::string fault) {
    if (board_.failed_order().exchange(order_.serial) != order_.serial) fault_ = std::move(fault);
  }

  Barrier& barrier_;
  const Order& order_;
  MPI_Comm team_;
  Board board_;
  int rank_;
  int size_;
  std::vector<int> neighbours_;
  std::string fault_;
};

}  // namespace

std::string inspect(Barrier& barrier, const Order& order, const Job& job, MPI_Comm team,
                    Board board) {
  Inspector inspector(barrier, order, job, team, board);
  if (order.kind == Order::Kind::check_late) {
    inspector.with_late_ranks();
  } else {
    inspector.with_random_delays(job.seed());
  }
  return inspector.fault();
}

void leave_if_failed(Board board, std::uint32_t serial) {
  if (board.failed_order().load() == serial) throw Abandoned();
}

}  // namespace barrier_bench

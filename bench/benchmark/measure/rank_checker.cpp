#include "benchmark/measure/rank_checker.hpp"

#include <fmt/format.h>

#include <random>
#include <thread>

#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

class Abandoned : public std::exception {};

bool has_failed(ControlBlock control_block, std::uint32_t serial) {
  return control_block.failed_order().load() == serial;
}

/// Compilers use streaming stores in long loops. On x86, a plain release does not order them.
void write(volatile std::uint64_t& place, std::uint64_t value, [[maybe_unused]] bool streaming) {
#if defined(__x86_64__)
  if (streaming) {
    asm volatile("movnti %1, %0" : "=m"(place) : "r"(value));
    return;
  }
#endif
  place = value;
}

class RankChecker {
 public:
  RankChecker(Barrier& barrier, bool streams, const Order& order, const Batch& batch, Mail& mail,
              const Communicators& world, ControlBlock control_block)
      : barrier_(barrier),
        streams_(streams),
        order_(order),
        batch_(batch),
        mail_(mail),
        control_block_(control_block) {
    std::ranges::copy_if(batch.team.ranks, std::back_inserter(neighbours_),
                         [&](int rank) { return world.is_neighbour(rank); });
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// The late rank holds back until all others are about to enter, and listens for one that says
  /// it has left. That needs no clock and no shared memory, so it works across nodes.
  void with_late_ranks() {
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      const auto late = static_cast<int>((order_.first + episode) % batch_.team.size());
      if (batch_.member == late) {
        mail_.await_all(Mail::entering);
        listen_for_early_exits();
        pass(episode);
        mail_.await_all(Mail::left);
      } else {
        pass(episode, [&] { mail_.post(late, Mail::entering); });
        mail_.post(late, Mail::left);
      }
    }
  }

  /// Mostly back to back, where episodes overlap, with short stalls and now and then a yield.
  void with_random_delays() {
    std::seed_seq seeds{batch_.seed, order_.serial, static_cast<std::uint32_t>(rank_)};
    std::minstd_rand random(seeds);
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      const auto draw = static_cast<std::int64_t>(random());
      if (draw % 16 == 0) delay(now_ns, draw / 16 % 2000, /*yield=*/false);
      if (draw % 1024 == 1) std::this_thread::yield();
      // The stage between nodes outlasts a short stall, and would hide a fault within a node.
      if (draw % 16 == 2 && batch_.team.nodes > 1) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      // Other nodes do not hear of a failure, and go on.
      if (!pass(episode) && batch_.team.nodes == 1) return;
    }
  }

 private:
  void listen_for_early_exits() {
    // A count too, since under load the time could pass before the others have had a CPU.
    constexpr int fewest_looks = 3;
    const std::int64_t start = now_ns();
    for (int look = 0; look < fewest_looks || ns_since(start) < listening_ns; ++look) {
      std::this_thread::yield();
      const std::optional<int> early = mail_.peek(Mail::left);
      if (!early) continue;
      report(
          fmt::format("rank {} left before rank {} had entered", batch_.team.ranks[*early], rank_));
      return;
    }
  }

  /// Calls `before_waiting` as late as it can, so that an arrive() which blocks is found to hang.
  template <class Action>
  void cross(std::int64_t episode, Action before_waiting) {
    enum { whole, completed, tested, ways };
    const std::int64_t way = (order_.serial + episode) % ways;
    SplittableBarrier* const phases = barrier_.split_form();
    if (phases == nullptr || way == whole) {
      before_waiting();
      barrier_.wait();
      return;
    }
    phases->arrive();
    before_waiting();
    // Only complete() can be abandoned. Now and then it follows a test that failed.
    const std::int64_t most_tests = way == tested ? INT64_MAX : episode / ways % 2;
    for (std::int64_t tests = 0; tests < most_tests && !has_failed(control_block_, order_.serial);
         ++tests) {
      if (phases->test()) return;
      if (batch_.team.oversubscribed || tests > 1000) std::this_thread::yield();
    }
    phases->complete();
  }

  /// Two notes take turns: a fast rank writes the next while a slow one still reads this one.
  /// Returns false if the barrier had to be abandoned.
  template <class Action = void (*)()>
  bool pass(std::int64_t episode, Action before_waiting = [] {}) {
    const std::uint64_t note =
        (std::uint64_t{order_.serial} << 32U) + static_cast<std::uint64_t>(episode);
    try {
      const Inside inside(control_block_[rank_], episode);
      // Last, so that nothing but the barrier can order it.
      write(control_block_[rank_].note(episode), note, streams_ && episode % 4 >= 2);
      cross(episode, before_waiting);
    } catch (const Abandoned&) {
      return false;
    }
    for (const int other : neighbours_) {
      const std::uint64_t seen = control_block_[other].note(episode);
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
    if (control_block_.failed_order().exchange(order_.serial) != order_.serial)
      fault_ = std::move(fault);
  }

  Barrier& barrier_;
  bool streams_;
  const Order& order_;
  const Batch& batch_;
  Mail& mail_;
  ControlBlock control_block_;
  int rank_ = batch_.team.ranks[batch_.member];
  std::vector<int> neighbours_;
  std::string fault_;
};

}  // namespace

std::string check_barrier(Barrier& barrier, bool streams, const Order& order, const Batch& batch,
                          Mail& mail, const Communicators& world, ControlBlock control_block) {
  RankChecker checker(barrier, streams, order, batch, mail, world, control_block);
  if (order.kind == Order::Kind::check_late) {
    checker.with_late_ranks();
  } else {
    checker.with_random_delays();
  }
  return checker.fault();
}

void leave_if_failed(ControlBlock control_block, std::uint32_t serial) {
  if (has_failed(control_block, serial)) throw Abandoned();
}

}  // namespace barrier_bench::internal

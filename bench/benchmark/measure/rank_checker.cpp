#include "benchmark/measure/rank_checker.hpp"

#include <fmt/format.h>

#include <cstring>
#include <random>
#include <thread>

#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/crash_guard.hpp"
#include "benchmark/measure/loops.hpp"
#include "benchmark/measure/signal_storm.hpp"
#include "benchmark/measure/wrap_points.hpp"

namespace barrier_bench::internal {
namespace {

class Abandoned : public std::exception {};

/// Writes plainly or by a streaming store, as compilers do in long loops. On x86, a plain release
/// does not order the latter.
void write(volatile std::uint64_t& place, std::uint64_t value, [[maybe_unused]] bool streaming) {
#if defined(__x86_64__)
  if (streaming) {
    asm volatile("movnti %1, %0" : "=m"(place) : "r"(value));
    return;
  }
#endif
  place = value;
}

/// Carries out one order to check a barrier, on one rank.
class RankChecker {
 public:
  explicit RankChecker(const RankCheck& check)
      : barrier_(check.barrier),
        streams_(check.streams),
        order_(check.order),
        batch_(check.batch),
        mail_(check.mail),
        watch_(check.watch),
        control_block_(check.control_block) {
    std::ranges::copy_if(batch_.team.ranks, std::back_inserter(neighbours_),
                         [&](int rank) { return check.world.is_neighbour(rank); });
    current = this;
    if (order_.with_long_sleeps) set_sleep_timeout(long_sleep_ns);
  }
  RankChecker(const RankChecker&) = delete;
  RankChecker& operator=(const RankChecker&) = delete;
  ~RankChecker() {
    current = nullptr;
    set_sleep_timeout(std::nullopt);
  }

  /// The checker that this thread is running.
  static inline thread_local RankChecker* current = nullptr;

  /// Whether a rank that waits inside the barrier should leave it, since the check has failed.
  bool should_give_up() {
    if (const std::vector<int> stuck = watch_ ? watch_->stuck_ranks() : std::vector<int>();
        !stuck.empty())
      report(fmt::format("a deadlock, in which {} did not come out", name_ranks(stuck)));
    return control_block_.failed_order().load() == order_.serial;
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// The late rank holds back until all others are about to enter, and listens for one that says
  /// it has left. That needs no clock and no shared memory, so it works across nodes.
  void with_late_ranks() {
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      const auto late =
          static_cast<int>((order_.first + order_.start_age + episode) % batch_.team.size());
      if (batch_.member == late) {
        mail_.await_all(Mailbox::entering);
        episode_ = episode;
        listen_for_early_exits();
        pass(episode);
        mail_.await_all(Mailbox::left);
      } else {
        pass(episode, [&] { mail_.post(late, Mailbox::entering); });
        mail_.post(late, Mailbox::left);
      }
    }
  }

  /// Passes the barrier mostly back to back, where episodes overlap, with short stalls and now and
  /// then a yield.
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

  /// Passes the barrier with nothing in between. Data are checked only in the episodes for which
  /// `late_members` names a late rank.
  void in_tight_loop(const std::map<std::int64_t, int>& late_members) {
    auto next_late = late_members.begin();
    for (std::int64_t episode = 0; episode < order_.count; ++episode) {
      bool passed = false;
      if (next_late != late_members.end() && next_late->first == episode) {
        if (next_late++->second == batch_.member)
          delay(now_ns, batch_.team.oversubscribed ? 300'000 : 30'000, batch_.team.oversubscribed);
        passed = pass(episode);
      } else {
        passed = enter(episode, [&] { barrier_.wait(); });
      }
      if (!passed && batch_.team.nodes == 1) return;
    }
  }

 private:
  /// Runs `crossing`, and reports a crash or an exception as a fault. Returns false if the barrier
  /// had to be abandoned.
  template <class Crossing>
  bool enter(std::int64_t episode, Crossing crossing) {
    episode_ = episode;
    if (has_broken_down_) return false;
    try {
      const Inside inside(control_block_[rank_], episode);
      const int signal = CrashGuard::run(crossing);
      if (signal == 0) return true;
      report(fmt::format("rank {} crashed in it ({})", rank_, strsignal(signal)));
    } catch (const Abandoned&) {
      return false;
    } catch (const std::exception& error) {
      report(fmt::format("on rank {} it threw '{}'", rank_, error.what()));
    }
    has_broken_down_ = true;
    return false;
  }

  /// Stays out of the barrier for a while, and reports any rank that leaves it meanwhile.
  void listen_for_early_exits() {
    // The loop counts polls as well as time, since under load the time could pass before the others
    // have had a CPU.
    constexpr int fewest_polls = 3;
    const std::int64_t start = now_ns();
    for (int look = 0; look < fewest_polls || ns_since(start) < listening_ns; ++look) {
      std::this_thread::yield();
      const std::optional<int> early = mail_.peek(Mailbox::left);
      if (!early) continue;
      report(
          fmt::format("rank {} left before rank {} had entered", batch_.team.ranks[*early], rank_));
      return;
    }
  }

  /// Passes the barrier whole or split-phase, by turns. It calls `before_waiting` as late as it
  /// can, so that an arrive() which blocks is found to hang.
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
    // Only complete() can be abandoned. Now and then it is called after a test() that failed.
    const std::int64_t most_tests = way == tested ? INT64_MAX : episode / ways % 2;
    for (std::int64_t tests = 0; tests < most_tests && !should_give_up(); ++tests) {
      if (phases->test()) return;
      if (batch_.team.oversubscribed || tests > 1000) std::this_thread::yield();
    }
    phases->complete();
  }

  /// Passes one episode, and checks that each neighbour's note from before it can be seen. Two
  /// notes take turns, since a fast rank writes the next while a slow one still reads this one.
  /// Returns false if the barrier had to be abandoned.
  template <class Action = void (*)()>
  bool pass(std::int64_t episode, Action before_waiting = [] {}) {
    const std::uint64_t note =
        (std::uint64_t{order_.serial} << 32U) + static_cast<std::uint64_t>(episode);
    bool has_acted = false;
    const auto act_once = [&] {
      if (!std::exchange(has_acted, true)) before_waiting();
    };
    const bool passed = enter(episode, [&] {
      // The note is written last, so that nothing but the barrier can order it.
      write(control_block_[rank_].note(episode), note, streams_ && episode % 4 >= 2);
      cross(episode, act_once);
    });
    // A late rank awaits this notice, even if this rank was thrown out of an arrive() that blocks.
    act_once();
    if (!passed) return false;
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
  void report(const std::string& fault) {
    if (control_block_.failed_order().exchange(order_.serial) != order_.serial)
      fault_ = fmt::format("{}, in episode {}", fault, order_.start_age + episode_ + 1);
  }

  Barrier& barrier_;
  bool streams_;
  const Order& order_;
  const Batch& batch_;
  Mailbox& mail_;
  std::optional<DeadlockWatch>& watch_;
  ControlBlock control_block_;
  int rank_ = batch_.team.ranks[batch_.member];
  std::vector<int> neighbours_;
  /// The latest episode of the order that this rank has come to.
  std::int64_t episode_ = 0;
  /// The barrier has crashed or thrown on this rank, and is not entered again.
  bool has_broken_down_ = false;
  std::string fault_;
};

}  // namespace

std::string check_barrier(const RankCheck& check) {
  const Order& order = check.order;
  const Seating& team = check.batch.team;
  RankChecker checker(check);
  std::optional<CrashGuard> guard;
  if (check.may_crash) guard.emplace();
  std::optional<SignalStorm> storm;
  if (order.with_signals)
    storm.emplace(team.size() / count_different(team.cpus) + (team.oversubscribed ? 1 : 0));
  if (order.kind == Order::Kind::check_late) checker.with_late_ranks();
  if (order.kind == Order::Kind::check_random) checker.with_random_delays();
  if (order.kind == Order::Kind::check_tight) checker.in_tight_loop({});
  if (order.kind == Order::Kind::check_long)
    checker.in_tight_loop(late_members_at_wraps(order.start_age, order.count, team.size()));
  return checker.fault();
}

void leave_failed_check() {
  if (RankChecker::current != nullptr && RankChecker::current->should_give_up()) throw Abandoned();
}

}  // namespace barrier_bench::internal

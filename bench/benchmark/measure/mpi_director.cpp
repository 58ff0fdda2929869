#include "benchmark/measure/mpi_director.hpp"

#include <fmt/format.h>

#include "benchmark/launch/terminal.hpp"

namespace barrier_bench::internal {
namespace {

constexpr int order_tag = 1;
constexpr int reply_tag = 2;

/// The start of a reply. Its parts of varying length follow in the same message, since rank 0 takes
/// in hundreds of replies to each order.
struct ReplyHead {
  LoopTime loop;
  double wall_ns;
  double preempted_ns;
  double cpu_share;
  double other_threads_ns;
  /// Whether a signal has asked the sender to stop.
  bool stops;
  std::array<std::size_t, 4> part_bytes;
};

void send_reply(MPI_Comm world, const Reply& reply) {
  const RankTimes& times = reply.times;
  const std::array parts{to_bytes(times.readings), reply.fault, reply.obstacle,
                         to_bytes(reply.pvar_values)};
  ReplyHead head{times.loop,
                 times.wall_ns,
                 times.preempted_ns,
                 times.cpu_share,
                 times.other_threads_ns,
                 stop_requested(),
                 {}};
  std::ranges::transform(parts, head.part_bytes.begin(), &std::string::size);
  std::string message = to_bytes(std::vector{head});
  for (const std::string& part : parts) message += part;
  send(world, 0, reply_tag, message);
}

Reply receive_reply(MPI_Comm world, int sender) {
  const std::string message = receive(world, sender, reply_tag);
  auto take = [&, taken = std::size_t{0}](std::size_t bytes) mutable {
    return message.substr(std::exchange(taken, taken + bytes), bytes);
  };
  const ReplyHead head = from_bytes<ReplyHead>(take(sizeof(ReplyHead))).front();
  if (head.stops) request_stop();
  const auto [readings, fault, obstacle, pvar_values] = head.part_bytes;
  return {{head.loop, from_bytes<std::int64_t>(take(readings)), head.wall_ns, head.preempted_ns,
           head.cpu_share, head.other_threads_ns},
          take(fault),
          take(obstacle),
          from_bytes<double>(take(pvar_values))};
}

/// Returns once rank 0 has sent this rank more than `orders_taken` orders.
void sleep_until_ordered(const Communicators& world, Word& doorbell, std::uint32_t orders_taken) {
  if (world.is_neighbour(0)) {
    while (doorbell.load(std::memory_order_acquire) == orders_taken) {
      doorbell.sleep_while(orders_taken, 1'000'000'000);
    }
    return;
  }
  // Rank 0 cannot ring the bell on another node, so there a rank must look for itself.
  while (probe(world.all(), 0, order_tag) == MPI_PROC_NULL) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

MpiDirector::MpiDirector(const Communicators& world, Worker& worker, SampleLog& sample_log,
                         const PvarReader& pvar_reader, const DeathWatch& death_watch, bool quiet,
                         std::function<void(const std::string& why)> report_abort)
    : Director(sample_log, pvar_reader),
      world_(world),
      worker_(worker),
      quiet_(quiet),
      resting_(size_of(world.all()), true),
      watchdog_(plan_.sampling.timeout_ns, death_watch,
                [this, report = std::move(report_abort)](const Watchdog::Alarm& alarm) {
                  report(describe_alarm(alarm));
                }) {}

void MpiDirector::show_progress(const std::string& line) {
  constexpr std::int64_t interval_ns = 3'000'000'000;
  if (quiet_ || now_ns() - last_progress_ns_ < interval_ns) return;
  last_progress_ns_ = now_ns();
  print_progress(line);
}

std::vector<int> MpiDirector::ranks_for(const Order& order) const {
  if (order.kind == Order::Kind::map_pair) return {order.first, order.second};
  const TeamSet& team_set = order.team_set_in(plan_);
  return order.kind == Order::Kind::core_to_core ? team_set.farthest : team_set.ranks;
}

void MpiDirector::tell(int rank, const Order& order) {
  // The doorbell comes first, since a send may not end before its receiver is awake.
  Word& doorbell = worker_.control_block()[rank].doorbell;
  doorbell.fetch_add(1, std::memory_order_release);
  if (resting_[rank]) doorbell.wake_sleepers();
  send(world_.all(), rank, order_tag, to_bytes(std::vector{order}));
  resting_[rank] = order.kind == Order::Kind::rest;
}

std::vector<Reply> MpiDirector::carry_out(Order order) {
  order.serial = current_.serial + 1;
  current_ = order;
  // Among threads, the first rank of each team answers for all.
  const int replies_each = order.runs_on_threads(plan_) ? order.team_set_in(plan_).team_size() : 1;
  std::vector<int> ranks = ranks_for(order);
  std::erase_if(ranks, [&](int rank) { return rank % replies_each != 0; });
  watchdog_.arm(order.serial);
  lock_.unlock();

  for (int rank = 1; rank < size_of(world_.all()); ++rank) {
    if (std::ranges::binary_search(ranks, rank)) {
      tell(rank, order);
    } else if (!resting_[rank]) {
      tell(rank, {.kind = Order::Kind::rest});
    }
  }
  std::vector<Reply> replies;
  for (const int rank : ranks) {
    if (rank == 0) replies = worker_.perform(order);
    for (int left = replies_each; rank > 0 && left > 0; --left)
      replies.push_back(receive_reply(world_.all(), rank));
  }

  lock_.lock();
  watchdog_.disarm();
  return replies;
}

void MpiDirector::dismiss() {
  lock_.unlock();
  for (int rank = 1; rank < size_of(world_.all()); ++rank) tell(rank, {.kind = Order::Kind::quit});
  watchdog_.retire();
}

std::string MpiDirector::who_is_stuck() const {
  std::map<std::int64_t, std::vector<int>> by_episode;
  std::vector<int> unseen;
  for (const int rank : ranks_for(current_)) {
    if (!world_.is_neighbour(rank)) {
      unseen.push_back(rank);
    } else if (const std::int64_t episode = worker_.control_block()[rank].inside; episode != 0) {
      by_episode[episode].push_back(rank);
    }
  }
  // Ranks in later episodes merely wait for those in the earliest.
  const std::string stuck = by_episode.empty()
                                ? "no rank of this node is inside the barrier"
                                : name_ranks(by_episode.begin()->second) + " did not come out";
  return fmt::format(
      "after {}, {}{}", format_duration(plan_.sampling.timeout_ns), stuck,
      unseen.empty() ? ""
                     : fmt::format(" (other nodes, with {}, cannot be seen)", name_ranks(unseen)));
}

std::string MpiDirector::describe_alarm(const Watchdog::Alarm& alarm) {
  using Cause = Watchdog::Alarm::Cause;
  between_orders_.lock();
  const std::string doing =
      current_.runs_a_case() ? plan_.cases[current_.subject].name : "a measurement of the machine";
  if (alarm.cause == Cause::stop_signal) return "the run was interrupted by a signal";
  if (alarm.cause == Cause::death) {
    return fmt::format("rank {} has died during {}: it was killed, ran out of memory or crashed",
                       alarm.dead_rank, doing);
  }
  if (!current_.runs_a_case())
    return doing + " did not end within --timeout; a rank is stopped or starved";
  const std::string who = who_is_stuck();
  log.cases[current_.subject].rule_out(Status::hung, who);
  return fmt::format("{} hung: {}. If it is only slow, raise --timeout", doing, who);
}

void follow(const Communicators& world, Worker& worker) {
  Order order;
  for (std::uint32_t orders_taken = 0; order.kind != Order::Kind::quit; ++orders_taken) {
    if (order.kind == Order::Kind::rest) {
      sleep_until_ordered(world, worker.control_block()[world.rank()].doorbell, orders_taken);
    } else {
      for (const Reply& reply : worker.perform(order)) send_reply(world.all(), reply);
    }
    order = from_bytes<Order>(receive(world.all(), 0, order_tag)).front();
  }
}

}  // namespace barrier_bench::internal

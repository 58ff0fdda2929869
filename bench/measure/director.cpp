#include "measure/director.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "values.hpp"

namespace barrier_bench {
namespace {

std::string name_ranks(const std::vector<int>& ranks) {
  return fmt::format("{} {}", ranks.size() == 1 ? "rank" : "ranks", format_cpus(ranks));
}

void sleep_until_ordered(const Job& job, Word& doorbell, std::uint32_t orders_taken) {
  if (job.shares_memory_with(0)) {
    while (doorbell.load(std::memory_order_acquire) == orders_taken) {
      doorbell.sleep_while(orders_taken, 1'000'000'000);
    }
    return;
  }
  // Rank 0 cannot ring the bell on another node, so there a rank must look for itself.
  while (probe(job.world(), 0, order_tag) == MPI_PROC_NULL) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

Director::Director(const Job& job, const Plan& plan, Worker& worker, Logbook& logbook,
                   const Lifelines& lifelines, Listeners listeners)
    : job_(job),
      plan_(plan),
      worker_(worker),
      logbook_(logbook),
      listeners_(std::move(listeners)),
      resting_(job.size(), true),
      watchdog_(plan.timeout_ns, lifelines,
                [this](const Watchdog::Alarm& alarm) { last_words(alarm); }) {}

std::vector<int> Director::ranks_for(const Order& order) const {
  if (order.kind == Order::Kind::hand_over) {
    return {0, plan_.seatings[order.subject].farthest.value_or(0)};
  }
  std::vector<int> ranks(plan_.seating_of(plan_.cases[order.subject]).ranks);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

void Director::tell(int rank, const Order& order) {
  // The bell first: a send may not end before its receiver is awake.
  Word& doorbell = worker_.board()[rank].doorbell;
  doorbell.fetch_add(1, std::memory_order_release);
  if (resting_[rank]) doorbell.wake_sleepers();
  send(job_.world(), rank, order_tag, to_bytes(std::vector{order}));
  resting_[rank] = order.kind == Order::Kind::rest;
}

std::vector<Reply> Director::give(Order order) {
  order.serial = current_.serial + 1;
  current_ = order;
  const std::vector<int> ranks = ranks_for(order);
  watchdog_.arm(order.serial);
  lock_.unlock();

  for (int rank = 1; rank < job_.size(); ++rank) {
    if (std::ranges::binary_search(ranks, rank)) {
      tell(rank, order);
    } else if (!resting_[rank]) {
      tell(rank, {.kind = Order::Kind::rest});
    }
  }
  std::vector<Reply> replies;
  for (const int rank : ranks) {
    replies.push_back(rank == 0 ? worker_.perform(order) : receive_reply(job_.world(), rank));
    if (replies.back().figures.interrupted) request_stop();
  }

  lock_.lock();
  watchdog_.disarm();
  return replies;
}

void Director::dismiss() {
  lock_.unlock();
  for (int rank = 1; rank < job_.size(); ++rank) tell(rank, {.kind = Order::Kind::quit});
  watchdog_.retire();
}

std::string Director::who_is_stuck() const {
  std::map<std::int64_t, std::vector<int>> by_episode;
  std::vector<int> unseen;
  for (const int rank : ranks_for(current_)) {
    if (!job_.shares_memory_with(rank)) {
      unseen.push_back(rank);
    } else if (const std::int64_t episode = worker_.board()[rank].inside; episode != 0) {
      by_episode[episode].push_back(rank);
    }
  }
  // Those in later episodes merely wait for those in the earliest.
  const std::string stuck = by_episode.empty()
                                ? "no rank of this node is inside the barrier"
                                : name_ranks(by_episode.begin()->second) + " did not come out";
  return fmt::format(
      "after {}, {}{}", format_duration(plan_.timeout_ns), stuck,
      unseen.empty() ? ""
                     : fmt::format(" (other nodes, with {}, cannot be seen)", name_ranks(unseen)));
}

void Director::last_words(const Watchdog::Alarm& alarm) {
  using Cause = Watchdog::Alarm::Cause;
  between_orders_.lock();
  if (alarm.cause == Cause::stop_signal) {
    listeners_.stuck("the run was interrupted by a signal");
  } else if (alarm.cause == Cause::death) {
    listeners_.stuck(fmt::format(
        "rank {} has died during {}: it was killed, ran out of memory or crashed", alarm.dead_rank,
        current_.kind == Order::Kind::hand_over ? "a hand-over"
                                                : plan_.cases[current_.subject].name));
  } else if (current_.kind == Order::Kind::hand_over) {
    listeners_.stuck("the hand-over did not end within --timeout; a rank is stopped or starved");
  } else {
    Record& record = logbook_.records[current_.subject];
    record.status = Status::hung;
    record.reason = who_is_stuck();
    listeners_.stuck(fmt::format("{} hung: {}. If it is only slow, raise --timeout",
                                 plan_.cases[current_.subject].name, record.reason));
  }
}

void follow(const Job& job, Worker& worker) {
  Order order;
  for (std::uint32_t orders_taken = 0; order.kind != Order::Kind::quit; ++orders_taken) {
    if (order.kind == Order::Kind::rest) {
      sleep_until_ordered(job, worker.board()[job.rank()].doorbell, orders_taken);
    } else {
      Reply reply = worker.perform(order);
      reply.figures.interrupted = stop_requested();
      send_reply(job.world(), reply);
    }
    order = from_bytes<Order>(receive(job.world(), 0, order_tag)).front();
  }
}

}  // namespace barrier_bench

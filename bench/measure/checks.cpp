#include "measure/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "runtime/clock.hpp"

namespace barrier_bench {
namespace {

constexpr double unlimited_ns = std::numeric_limits<double>::infinity();

/// Gives the order again and again, in portions that grow while they are quick: a barrier may
/// take nanoseconds or, oversubscribed, a good part of a second. Returns false if it did not pass.
bool check_in_portions(Director& director, Order order, std::int64_t episodes, double budget_ns) {
  const double portion_ns =
      std::min({budget_ns / 4, 50e6, static_cast<double>(director.plan().timeout_ns) / 20});
  Record& record = director.logbook().records[order.subject];
  const std::int64_t start = now_ns();
  order.count = 2;
  for (std::int64_t done = 0; done < episodes && ns_since(start) < budget_ns;) {
    if (director.should_stop()) return false;
    order.count = std::min(order.count, episodes - done);
    const std::int64_t portion_start = now_ns();
    for (const Reply& reply : director.give(order)) {
      if (reply.fault.empty()) continue;
      record.status = Status::wrong;
      record.reason = reply.fault;
      return false;
    }
    done += order.count;
    record.checked_episodes += order.count;
    if (order.kind == Order::Kind::check_late) order.first += static_cast<int>(order.count);
    if (ns_since(portion_start) < portion_ns) order.count *= 2;
    director.listeners().progress(fmt::format(
        "checking case {} of {}, {}: {} episodes", order.subject + 1, director.plan().cases.size(),
        director.plan().cases[order.subject].choice.name(), record.checked_episodes));
  }
  return true;
}

}  // namespace

Rigour brief() {
  return {.late_budget_ns = 500e6, .random_budget_ns = 10e6, .random_episodes = 20'000};
}

Rigour thorough(std::optional<std::int64_t> episodes) {
  return {.late_budget_ns = unlimited_ns,
          .random_budget_ns = episodes ? unlimited_ns : 500e6,
          .random_episodes = episodes.value_or(INT64_MAX)};
}

void check_cases(Director& director, const Rigour& rigour) {
  const Plan& plan = director.plan();
  for (std::size_t index = 0; index < plan.cases.size() && !director.should_stop(); ++index) {
    Record& record = director.logbook().records[index];
    if (!record.runnable) continue;
    const int ranks = plan.seating_of(plan.cases[index]).ranks;
    // A few turns each where ranks are few, since a fault may spare the first episodes.
    const int late_episodes = std::max(ranks, 6);
    record.runnable =
        check_in_portions(director, {.kind = Order::Kind::check_late, .subject = index},
                          late_episodes, rigour.late_budget_ns) &&
        check_in_portions(director, {.kind = Order::Kind::check_random, .subject = index},
                          rigour.random_episodes, rigour.random_budget_ns);
    record.chosen = director.worker().chosen(index);
    if (record.runnable) {
      record.status = Status::ok;
      record.reason.clear();
    }
  }
}

}  // namespace barrier_bench

#include "benchmark/measure/checks.hpp"

#include <fmt/format.h>

namespace barrier_bench::internal {
namespace {

/// Gives the order again and again, in portions that grow while they are quick: a barrier may
/// take nanoseconds or, oversubscribed, a good part of a second. Returns false if it did not pass.
bool check_in_portions(const MeasureContext& context, Order order,
                       const CheckBudget::Part& budget) {
  const Plan& plan = context.log.plan;
  const double portion_ns =
      std::min({budget.time_ns / 4, 50e6, static_cast<double>(plan.sampling.timeout_ns) / 20});
  CaseLog& log = context.log.cases[order.subject];
  const std::int64_t start = context.clock();
  order.count = 2;
  for (std::int64_t done = 0;;) {
    const bool in_time = ns_since(start, context.clock) < budget.time_ns;
    const std::int64_t goal =
        in_time ? budget.most_episodes : std::min(budget.fewest_episodes, budget.most_episodes);
    if (done >= goal) return true;
    if (context.director.should_stop()) return false;
    order.count = std::min(order.count, goal - done);
    const std::int64_t portion_start = context.clock();
    const std::vector<Reply> replies = context.give(order);
    if (replies.empty()) return false;
    for (const Reply& reply : replies) {
      if (reply.fault.empty()) continue;
      if (plan.cases[order.subject].spec.algorithm->guaranteed) {
        log.rule_out(Status::wrong, reply.fault);
      } else {
        log.rule_out(Status::skipped,
                     "in this library it is no barrier, nor need it be: " + reply.fault);
      }
      return false;
    }
    done += order.count;
    log.checked_episodes += order.count;
    if (order.kind == Order::Kind::check_late) order.first += static_cast<int>(order.count);
    if (ns_since(portion_start, context.clock) < portion_ns) order.count *= 2;
    context.progress(fmt::format("checking case {} of {}, {}: {} episodes", order.subject + 1,
                                 plan.cases.size(), plan.cases[order.subject].spec.name(),
                                 log.checked_episodes));
  }
}

}  // namespace

void check_cases(const MeasureContext& context, const CheckBudget& budget) {
  const Plan& plan = context.log.plan;
  std::map<Case::Checked, const CaseLog*> checked;
  for (std::size_t index = 0; index < plan.cases.size() && !context.director.should_stop();
       ++index) {
    const Case& planned = plan.cases[index];
    CaseLog& log = context.log.cases[index];
    if (!context.takes(index) || !log.runnable) continue;
    const auto [first, is_first] = checked.try_emplace(planned.checked_as(), &log);
    if (!is_first) {
      log.take_verdict_of(*first->second);
      continue;
    }
    CheckBudget::Part late = budget.late;
    late.most_episodes = late_turns(plan.team_set_of(planned));
    log.runnable =
        check_in_portions(context, {.kind = Order::Kind::check_late, .subject = index}, late) &&
        check_in_portions(context, {.kind = Order::Kind::check_random, .subject = index},
                          budget.random);
    if (log.runnable) log.status = Status::ok;
  }
}

}  // namespace barrier_bench::internal

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

std::vector<Reply> Director::give(const Order& order) {
  if (!order.runs_a_case()) return carry_out(order);
  CaseLog& case_log = log.cases[order.subject];
  if (!case_log.runnable) return {};
  std::vector<Reply> replies = carry_out(order);
  for (const Reply& reply : replies) {
    if (reply.obstacle.empty()) continue;
    case_log.rule_out(Status::skipped, "it cannot start: " + reply.obstacle);
    return {};
  }
  case_log.choice = std::move(replies.front().choice);
  return replies;
}

}  // namespace barrier_bench::internal

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

std::vector<Reply> MeasureContext::give(const Order& order) const {
  if (!order.runs_a_case()) return director.give(order);
  CaseLog& case_log = log.cases[order.subject];
  if (!case_log.runnable) return {};
  std::vector<Reply> replies = director.give(order);
  for (const Reply& reply : replies) {
    if (reply.obstacle.empty()) continue;
    case_log.rule_out(Status::skipped, "it cannot start: " + reply.obstacle);
    return {};
  }
  case_log.choice = std::move(replies.front().choice);
  return replies;
}

bool MeasureContext::takes_team_set(std::size_t team_set) const {
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    if (log.plan.cases[index].team_set == team_set && takes(index)) return true;
  }
  return log.cases.empty();
}

}  // namespace barrier_bench::internal

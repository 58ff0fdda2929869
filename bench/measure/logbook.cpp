#include "measure/logbook.hpp"

#include <algorithm>
#include <array>

namespace barrier_bench {
namespace {

/// The mean call of the slowest rank.
double add_calls(Record& record, std::int64_t iterations, const std::vector<Reply>& replies) {
  record.total_ns_by_rank.resize(replies.size());
  record.calls_per_rank += iterations;
  std::int64_t slowest_total = 0;
  for (std::size_t rank = 0; rank < replies.size(); ++rank) {
    const std::vector<std::int64_t>& stamps = replies[rank].stamps;
    std::int64_t total = 0;
    for (std::size_t entry = 0; entry < stamps.size(); entry += 2) {
      record.calls.add(stamps[entry + 1] - stamps[entry]);
      total += stamps[entry + 1] - stamps[entry];
    }
    record.total_ns_by_rank[rank] += static_cast<double>(total);
    slowest_total = std::max(slowest_total, total);
  }
  return static_cast<double>(slowest_total) / static_cast<double>(iterations);
}

/// The means of last arrival to last exit, and of first exit to last exit.
std::pair<double, double> add_arrivals(Record& record, std::int64_t iterations,
                                       const std::vector<Reply>& replies) {
  std::int64_t latency = 0;
  std::int64_t spread = 0;
  for (std::int64_t episode = 0; episode < iterations; ++episode) {
    std::int64_t last_entry = INT64_MIN;
    std::int64_t first_exit = INT64_MAX;
    std::int64_t last_exit = INT64_MIN;
    for (const Reply& reply : replies) {
      last_entry = std::max(last_entry, reply.stamps[2 * episode]);
      first_exit = std::min(first_exit, reply.stamps[2 * episode + 1]);
      last_exit = std::max(last_exit, reply.stamps[2 * episode + 1]);
    }
    record.calls.add(last_exit - last_entry);
    latency += last_exit - last_entry;
    spread += last_exit - first_exit;
  }
  const auto count = static_cast<double>(iterations);
  return {static_cast<double>(latency) / count, static_cast<double>(spread) / count};
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array names{"ok", "skipped", "wrong", "hung"};
  return names.at(static_cast<std::size_t>(status));
}

double slowest(const std::vector<Reply>& replies, double Reply::Figures::* figure) {
  double most = 0;
  for (const Reply& reply : replies) most = std::max(most, reply.figures.*figure);
  return most;
}

Logbook::Logbook(const Plan& planned, const std::vector<std::optional<Obstacle>>& obstacles)
    : plan(planned), hand_over_ns(plan.seatings.size()), rows(plan.rounds) {
  for (const auto& obstacle : obstacles) {
    Record& record = records.emplace_back();
    if (!obstacle) continue;
    record.status = obstacle->status;
    record.reason = obstacle->reason;
    record.runnable = false;
  }
}

Batch Logbook::add_sample(std::size_t case_index, int round, std::int64_t iterations,
                          const std::vector<Reply>& replies) {
  Record& record = records[case_index];
  const Pattern& pattern = plan.cases[case_index].pattern;
  const double elapsed_ns = slowest(replies, &Reply::Figures::elapsed_ns);
  const auto count = static_cast<double>(iterations);

  Sample sample{.round = round, .ns = elapsed_ns / count};
  sample.work_alone_ns = slowest(replies, &Reply::Figures::work_alone_ns) / count;
  sample.preempted = slowest(replies, &Reply::Figures::preempted_ns) > elapsed_ns / 10;
  if (pattern.needs_shared_clock()) {
    std::tie(sample.ns, sample.exit_spread_ns) = add_arrivals(record, iterations, replies);
  } else if (pattern.stamps_calls()) {
    sample.ns = add_calls(record, iterations, replies);
  }
  record.samples.push_back(sample);
  return {iterations, sample.ns};
}

Batch Logbook::add_hand_over(std::size_t seating, std::int64_t round_trips,
                             const std::vector<Reply>& replies) {
  const double one_way_ns =
      slowest(replies, &Reply::Figures::elapsed_ns) / static_cast<double>(2 * round_trips);
  hand_over_ns[seating].push_back(one_way_ns);
  return {2 * round_trips, one_way_ns};
}

}  // namespace barrier_bench

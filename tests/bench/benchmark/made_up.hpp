// A machine, a clock and a director that are made up, so that every figure is known exactly.
#pragma once

#include "benchmark/cli/command_line.hpp"
#include "benchmark/cli/topology_source.hpp"
#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/measure/same_barriers.hpp"
#include "benchmark/report/files.hpp"
#include "support.hpp"

namespace barrier_bench::internal {

inline Request request_for(const std::string& words, const Catalogue& catalogue = Catalogue()) {
  using enum OptionGroup;
  const CommandSyntax syntax{
      "", "", {selection, counting, placing, teaming, waiting, launching, timing, comparing}};
  const CommandLine line = parse_command_line(split("barrier-bench " + words, ' '), {syntax});
  Request request = read_request(line);
  read_algorithms(line, catalogue, request);
  return request;
}

/// Ranks on these CPUs, of which each 128 make a package.
inline Machine machine_with(const std::vector<int>& cpus) {
  static const Topology topology = load_topology("pack:2 core:128 pu:1");
  return {.topology = topology, .placed = {{Placement::compact, {pinned_to(&topology, cpus)}}}};
}

inline Plan plan_for(const std::string& words, const std::vector<int>& cpus = {0, 1},
                     const Catalogue& catalogue = Catalogue()) {
  const Request request = request_for(words, catalogue);
  return make_plan(request.axes, request.sampling, machine_with(cpus));
}

inline Results results_of(SampleLog& log) {
  for (CaseLog& each : log.cases) each.status = Status::ok;
  Environment environment;
  environment.nodes = 1;
  environment.timer_cost_ns = 30;
  return summarize(log, environment);
}

inline std::string written_as(const std::string& extension, const Results& results) {
  return std::ranges::find(registered<Format>(), extension, &Format::name)->write(results);
}

inline std::int64_t fake_now_ns = 0;

using Counts = std::vector<std::int64_t>;
/// The options for one case with no other baseline.
inline const std::string alone = "-a counter --baseline counter";

struct PlanWithLog {
  explicit PlanWithLog(Plan made) : plan(std::move(made)) {}

  Plan plan;
  SampleLog samples{plan};
  PvarReader no_pvars;
};

/// A director on the fake clock, which owns its plan and its log.
class MadeUpDirector : public PlanWithLog, public Director {
 public:
  explicit MadeUpDirector(Plan made)
      : PlanWithLog(std::move(made)), Director(samples, no_pvars, [] { return fake_now_ns; }) {}

  bool should_stop() override { return false; }
};

/// The steps that an Experiment takes between its plan and its analysis.
inline void check_and_time(
    Director& director, const std::function<void()>& after_each_round = [] {}) {
  mark_same_barriers(director.log);
  check_cases(director, before_timing);
  time_in_rounds(director, any_case, after_each_round);
}

/// Each order takes `episode_ns(order)` per episode, on rank 1 and on the fake clock.
class FakeDirector final : public MadeUpDirector {
 public:
  explicit FakeDirector(const std::string& words, const std::vector<int>& cpus = {0, 1})
      : MadeUpDirector(plan_for(words, cpus)) {}

  std::vector<Reply> carry_out(Order order) override {
    orders.push_back(order);
    const double elapsed_ns = episode_ns(order) * static_cast<double>(order.count);
    fake_now_ns += static_cast<std::int64_t>(elapsed_ns);
    if (order.kind == Order::Kind::probe_noise) {
      std::vector<Reply> replies(order.team_set_in(plan).size(),
                                 {.times = {.readings = {0, 2'000'000}}});
      std::ranges::copy(gaps(order), std::back_inserter(replies.back().times.readings));
      return replies;
    }
    const bool stamps =
        order.kind == Order::Kind::time && plan.cases[order.subject].pattern.kind->times_each_call;
    std::vector<std::int64_t> readings;
    for (std::int64_t episode = 0; stamps && episode < order.count; ++episode)
      readings.insert(readings.end(), {0, std::llround(episode_ns(order))});
    return {{.times = {{elapsed_ns / 2}, readings}},
            {.times = {{elapsed_ns, held_up_ns(order)}, readings},
             .fault = fault(order),
             .obstacle = obstacle(order)}};
  }
  bool should_stop() override { return orders.size() >= stop_after; }
  void show_progress(const std::string& line) override { latest_progress = line; }

  /// Of the orders of that kind about `subject`.
  [[nodiscard]] std::vector<std::int64_t> counts(Order::Kind kind, std::size_t subject = 0) const {
    std::vector<std::int64_t> found;
    for (const Order& order : orders) {
      if (order.kind == kind && order.subject == subject) found.push_back(order.count);
    }
    return found;
  }

  std::function<double(const Order&)> episode_ns = [](const Order&) { return 100; };
  std::function<double(const Order&)> held_up_ns = [](const Order&) { return 0; };
  /// In a probe of 2 ms, the start and the end of each gap of the last rank.
  std::function<Counts(const Order&)> gaps = [](const Order&) { return Counts{}; };
  std::function<std::string(const Order&)> obstacle = [](const Order&) { return ""; };
  std::function<std::string(const Order&)> fault = [](const Order&) { return ""; };
  std::size_t stop_after = SIZE_MAX;
  std::vector<Order> orders;
  std::string latest_progress;
};

}  // namespace barrier_bench::internal

#include "benchmark/commands/dry_run.hpp"

#include <fmt/format.h>

#include "benchmark/commands/identify.hpp"
#include "benchmark/measure/duration.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/json.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

std::string plan_as_json(const Plan& plan, const RunDuration& duration,
                         const LaunchIdentity& identity) {
  Json parts = Json::array();
  for (std::size_t index = 0; index < plan.team_sets.size(); ++index) {
    const Duration& part = duration.by_team_set[index];
    parts.push_back({{"ranks", plan.team_sets[index].team_size()},
                     {"cases", part.cases},
                     {"before_rounds_s", part.before_rounds_ns / 1e9},
                     {"round_s", part.round_ns / 1e9}});
  }
  const Json json{{"rounds", plan.rounds},
                  {"start_s", duration.start_ns / 1e9},
                  {"parts", parts},
                  {"identity", identity_as_json(identity)}};
  return dump({{"barrier_plan", json}}) + "\n";
}

std::string plan_as_text(const Plan& plan, const RunDuration& duration, const Machine& machine) {
  Grid grid({"ranks", "placement", "cases", "time"}, 2);
  for (std::size_t index = 0; index < plan.team_sets.size(); ++index) {
    const TeamSet& team_set = plan.team_sets[index];
    const Duration& part = duration.by_team_set[index];
    grid.add({team_set.size_in_words(), std::string(to_string(team_set.placement)),
              std::to_string(part.cases), rough_time(duration.total_ns(part) / 1e9)},
             team_set.oversubscribed ? "oversubscribed, so this time is a mere guess" : "");
  }
  return paragraph("Machine  ", machine.topology.summary()) +
         fmt::format("Plan     {}, {} of {}; nothing is measured\n\n{}\n{}, about {}\n",
                     counted(machine.size(), "rank"), counted(plan.rounds, "round"),
                     format_duration(plan.sampling.min_time_ns), grid.render(),
                     counted(std::ssize(plan.cases), "case"),
                     rough_time(duration.total_ns() / 1e9));
}

std::string names_of_cases(const Plan& plan, const std::string& format) {
  std::string lines = format == ".csv" ? "name\n" : "";
  Json rows = Json::array();
  for (const Case& each : plan.cases) {
    lines += each.name + "\n";
    rows.push_back({{"name", each.name}});
  }
  return format == ".json" ? dump({{"benchmarks", rows}}, 1) + "\n" : lines;
}

}  // namespace

Machine imagine_machine(const Request& request) {
  Machine machine{request.topology ? *request.topology : Topology::of_this_machine()};
  const Topology& topology = machine.topology;
  const CpuSet usable = usable_cpus(
      topology, request.topology ? topology.cpus() : topology.binding(), request.cpu_filter);
  const int ranks = count_cores(topology, usable);
  for (const Placement asked : request.axes.placements) {
    const Placement placement = machine.resolve(asked);
    machine.placed.emplace(
        placement, Placed{pinned_to(&topology, cpus_for(topology, usable, placement, ranks))});
  }
  return machine;
}

std::string describe_run(const Request& request, const Catalogue& catalogue,
                         const Machine& machine) {
  const Plan plan = make_plan(request.axes.or_all_of(catalogue), request.sampling, machine);
  if (request.lists_cases) return names_of_cases(plan, request.printed_format);
  const RunDuration duration = estimate_duration(plan, machine.size());
  return request.json || request.printed_format == ".json"
             ? plan_as_json(plan, duration, identify_launch(request, machine))
             : plan_as_text(plan, duration, machine);
}

}  // namespace barrier_bench::internal

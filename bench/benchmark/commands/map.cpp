// map: the latency between each two CPUs of the launched ranks.
#include <fmt/format.h>

#include "benchmark/commands/experiment.hpp"
#include "benchmark/measure/mapping.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"
#include "runtime/limits.hpp"

namespace barrier_bench::internal {
namespace {

void require_cpus_to_map(const Plan& plan) {
  if (plan.team_sets.size() > 1) throw Error("map takes one --placement");
  const TeamSet& ranks = plan.team_sets.front();
  if (ranks.size() < 2) throw Error("map needs two ranks or more: start one for each CPU");
  if (ranks.nodes > 1)
    throw Error(fmt::format("map measures one node, and these ranks are on {}", ranks.nodes));
  if (ranks.oversubscribed) {
    throw Error(fmt::format("map needs a CPU for each rank, but {} ranks share {}", ranks.size(),
                            counted(count_different(ranks.cpus), "CPU")));
  }
  if (!ranks.pinned)
    throw Error(
        "map needs each rank pinned to one CPU; use --placement auto, and this machine's own "
        "topology");
  if (std::ranges::max(ranks.cpus) >= most_cpus_in_map)
    throw Error(fmt::format("a map holds CPUs below the limit of {}", most_cpus_in_map));
}

std::string levels_table(const NodeMap& map) {
  const auto range = [](const Spread& ns) {
    return format_number(ns.least) + " .. " + format_number(ns.most);
  };
  Grid grid({"CPUs share", "pairs", "measured", "core-to-core ns", "range", "message ns", "range"});
  bool sampled = false;
  for (const MapLevel& level : map.levels) {
    grid.add({level.name, std::to_string(level.pairs), std::to_string(level.measured),
              format_number(level.core_to_core_ns.median), range(level.core_to_core_ns),
              format_number(level.message_ns.median), range(level.message_ns)});
    sampled = sampled || level.measured < level.pairs;
  }
  return grid.render() + (sampled ? paragraph("",
                                              "The other pairs are estimated at their level's "
                                              "median. To measure more, raise --budget.")
                                  : "");
}

std::string describe_misfits(const NodeMap& map) {
  constexpr std::size_t most_named = 10;
  if (map.misfits.empty()) return "Every measured pair fits its level.\n";
  std::string text =
      fmt::format("{} far from the level's median{}:\n", counted(std::ssize(map.misfits), "pair"),
                  map.misfits.size() > most_named ? "; the worst" : "");
  for (std::size_t index = 0; index < std::min(most_named, map.misfits.size()); ++index) {
    const auto& [one, other, level, ratio] = map.misfits[index];
    text += fmt::format("  CPUs {} and {}: {} ns, {:.2f}x the median in {}\n", one, other,
                        format_number(map.measured.at(one, other)), ratio, map.levels[level].name);
  }
  return text;
}

std::string map_report(const Results& results) {
  const NodeMap& map = results.map.value();
  return heading(results) + "\n" +
         paragraph("", fmt::format("One way, between CPUs {}{}", format_cpus(map.cpus),
                                   results.complete ? "" : "; CUT SHORT")) +
         levels_table(map) + "\n" + describe_misfits(map);
}

int map_node(Request& request, const Launch& launch) {
  request.axes.patterns.clear();  // Without a pattern, the plan has no cases.
  request.sampling.rounds = 0;
  const PlannedLaunch planned = plan_launch(request, launch, Topic::map);
  planned.on_rank_0([&] { require_cpus_to_map(planned.plan); });
  return run_experiment(planned, map_report, [&](Experiment& experiment) {
    map_pairs(experiment.director(), static_cast<double>(request.map_budget_ns));
    return experiment.report(experiment.analyse());
  });
}

using enum OptionGroup;

const Register<Command> map_command({
    .syntax = {"map",
               "Measure the latency between each two CPUs",
               {placing, launching, mapping},
               {"--cpus", "--budget", "--out"},
               {"mpiexec -n 8 barrier-bench map -o map.json"}},
    .on_all_ranks = map_node,
});

}  // namespace
}  // namespace barrier_bench::internal

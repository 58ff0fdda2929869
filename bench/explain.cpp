// explain: prove and cost schedules for any machine, without running them.
#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "measure/placement.hpp"
#include "measure/topology_source.hpp"
#include "report/explanation.hpp"
#include "report/terminal.hpp"
#include "runtime/executors.hpp"
#include "runtime/limits.hpp"
#include "values.hpp"

namespace barrier_bench {
namespace {

Scene set_scene(const Topology& topology, const CpuSet& usable, Placement placement, int ranks) {
  if (placement == Placement::launcher) {
    throw Error("explain has no launcher to place ranks; choose from: compact, spread, smt");
  }
  if (placement == Placement::automatic) placement = Placement::compact;
  const std::vector<int> order = cpu_order(topology, usable, placement);
  Scene scene{.machine = topology.summary(), .placement = to_string(placement)};
  std::vector<Path> paths;
  for (int rank = 0; rank < ranks; ++rank) {
    scene.cpus.push_back(order[rank % std::ssize(order)]);
    paths.push_back(topology.path({scene.cpus.back()}, rank));
  }
  scene.locality = locality_of(paths, topology.level_names());
  scene.oversubscribed = ranks > std::ssize(order);
  scene.mixes_core_kinds = mixes_core_kinds(topology, scene.cpus);
  return scene;
}

void count_costs(Explanation& explanation, const Scene& scene) {
  const Parameters parameters = explanation.choice.resolved(Transport::shm);
  const Participant anyone{0, static_cast<int>(scene.cpus.size()), scene.locality, parameters};
  explanation.schedule = schedule_all_ranks(explanation.choice.algorithm->schedule, anyone);
  const Proof proof = prove(explanation.schedule);

  Costs costs{proof.depth, count_signals(explanation.schedule),
              count_writes(anyone, explanation.schedule, proof),
              std::vector<std::size_t>(scene.locality.size()), proof.depth_before};
  for (const std::vector<Link>& links : proof.awaited) {
    for (const Link& link : links) {
      ++costs.signals_by_level[common_level(scene.locality, link.sender, link.receiver)];
    }
  }
  explanation.costs = std::move(costs);
}

/// Among several algorithms, one that is past the limit gets a row that says so.
Explanation explain(const Choice& choice, const Scene& scene, bool alone) {
  Explanation explanation{choice};
  if (!choice.algorithm->schedule) {
    explanation.remark = "has no schedule: who signals whom is not fixed in advance";
    return explanation;
  }
  try {
    count_costs(explanation, scene);
  } catch (const WrongBarrier& error) {
    explanation.wrong = true;
    explanation.remark = error.what();
  } catch (const Error& error) {
    if (alone) throw Error(fmt::format("cannot explain {}: {}", choice.name(), error.what()));
    explanation.remark = error.what();
  }
  return explanation;
}

}  // namespace

int explain_command(const Options& options, const Catalogue& catalogue) {
  constexpr std::size_t most_ranks_in_all = 1'000'000;
  std::vector<Choice> choices = catalogue.parse(options.algorithms.value_or("all"));
  if (!options.algorithms) {
    std::erase_if(choices, [](const Choice& choice) { return choice.algorithm->baseline; });
  }
  const Topology topology =
      options.topology ? load_topology(*options.topology) : Topology::of_this_machine();
  const CpuSet usable =
      usable_cpus(topology, options.topology ? topology.cpus() : topology.binding(), options.cpus,
                  options.core_kind);
  const std::vector<Placement> placements = parse_placements(options.placements);
  const std::vector<int> counts = parse_rank_counts(
      options.ranks.value_or(std::to_string(usable.size())), static_cast<int>(usable.size()),
      most_ranks, fmt::format("the limit is {}", most_ranks));
  std::size_t total = 0;
  for (const int ranks : counts) total += static_cast<std::size_t>(ranks);
  if (total * choices.size() * placements.size() > most_ranks_in_all) {
    throw Error(fmt::format("that is more than the limit of {} ranks over all explanations",
                            most_ranks_in_all));
  }

  std::vector<Scene> scenes;
  bool any_wrong = false;
  for (const int ranks : counts) {
    for (const Placement placement : placements) {
      Scene& scene = scenes.emplace_back(set_scene(topology, usable, placement, ranks));
      for (const Choice& choice : choices) {
        Explanation& explanation =
            scene.explanations.emplace_back(explain(choice, scene, choices.size() == 1));
        any_wrong = any_wrong || explanation.wrong;
        if (!options.json && choices.size() > 1) explanation.schedule = {};  // No table shows it.
      }
    }
  }
  print_result(options.json ? explanations_as_json(scenes) : explanations_as_text(scenes));
  return any_wrong ? 1 : 0;
}

}  // namespace barrier_bench

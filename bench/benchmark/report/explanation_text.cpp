#include <fmt/format.h>

#include <algorithm>

#include "benchmark/report/diagrams.hpp"
#include "benchmark/report/explanation.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/text.hpp"
#include "runtime/machine/topology.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

std::string setting_in_words(const Scene& scene) {
  constexpr std::ptrdiff_t most_listed = 256;
  const std::ptrdiff_t listed = std::min(std::ssize(scene.cpus), most_listed);
  std::string text = paragraph("Machine    ", scene.machine);
  text += paragraph("Placement  ",
                    fmt::format("{}, {}, on CPUs {}{}", counted(std::ssize(scene.cpus), "rank"),
                                to_string(scene.placement),
                                format_cpus({scene.cpus.begin(), scene.cpus.begin() + listed}),
                                listed < std::ssize(scene.cpus) ? ",..." : ""));
  if (scene.oversubscribed) text += "           oversubscribed: ranks share CPUs\n";
  if (scene.mixes_core_kinds) text += "           mixes core kinds: see --core-kind\n";
  return text;
}

/// The table that sets a scene's barriers side by side: proof, depth, signals and predicted time.
std::string comparison(const Scene& scene) {
  std::vector<std::size_t> levels;
  std::vector<std::string> headings{"algorithm", "proof", "depth", "signals", "writes"};
  for (std::size_t level = 0; level < scene.locality.size(); ++level) {
    const auto crosses = [&](const Explanation& each) {
      return each.costs && each.costs->signals_by_level[level] > 0;
    };
    if (std::ranges::none_of(scene.explanations, crosses)) continue;
    levels.push_back(level);
    headings.push_back("in " + scene.locality[level].name);
  }

  Grid grid(headings, 2);
  for (const Explanation& explanation : scene.explanations) {
    if (!explanation.costs) {
      grid.add({explanation.asked().name(), explanation.wrong ? "WRONG" : "-"},
               explanation.chooser ? explanation.choice() : explanation.remark);
      continue;
    }
    const Costs& costs = *explanation.costs;
    std::vector<std::string> cells{explanation.asked().name(), "proved",
                                   std::to_string(explanation.depth), std::to_string(costs.signals),
                                   std::to_string(costs.writes)};
    for (const std::size_t level : levels)
      cells.push_back(std::to_string(costs.signals_by_level[level]));
    grid.add(cells, explanation.choice());
  }
  return grid.render();
}

/// The timeline of the scene's barrier, if there is only one and it is small enough to draw.
std::string diagram(const Scene& scene) {
  const Explanation& only = scene.explanations.front();
  if (scene.explanations.size() > 1 || !only.costs || only.costs->signals == 0 ||
      std::ssize(scene.cpus) > most_ranks_in_diagram) {
    return {};
  }
  return "\n" + timeline(only.schedule, only.depth_before);
}

/// Sums the proofs up over several rank counts or placements, where a reader would miss one failure
/// among many tables.
std::string count_of_proofs(const std::vector<Scene>& scenes) {
  int proved = 0;
  int others = 0;
  std::vector<std::string> wrong;
  for (const Scene& scene : scenes) {
    for (const Explanation& each : scene.explanations) {
      if (each.wrong)
        wrong.push_back(fmt::format("{} at {}", each.spec.name(), scene.size_in_words()));
      if (!each.wrong) ++(each.costs ? proved : others);
    }
  }
  if (scenes.size() == 1) return {};
  std::string text = fmt::format("{} of {} proved", proved, proved + others + std::ssize(wrong));
  if (others > 0) text += fmt::format("; {} not checked, as no schedule or past a limit", others);
  if (!wrong.empty()) text += fmt::format("; {} wrong: {}", wrong.size(), listed(wrong, 3));
  return "\n" + paragraph("", text + ".");
}

}  // namespace

std::string explanations_as_text(const std::vector<Scene>& scenes) {
  const Scene& first = scenes.front();
  const std::string latencies = paragraph("Latencies  ", first.latencies) + "\n";
  if (!first.latencies.empty() && scenes.size() > 1)
    return paragraph("Machine    ", first.machine) + latencies + predictions_as_text(scenes) +
           count_of_proofs(scenes);
  if (!first.latencies.empty())
    return setting_in_words(first) + latencies + predictions_as_text(scenes);

  std::string text;
  for (const Scene& scene : scenes) {
    text += setting_in_words(scene) + "\n" + comparison(scene) + diagram(scene) + "\n";
  }
  return text +
         paragraph("",
                   "proved: signals and awaits pair up, nobody blocks, and every exit follows "
                   "every entry. depth: the longest chain of signals. writes: stores per barrier "
                   "in shared memory. in X: signals whose two ranks share X and nothing smaller.") +
         count_of_proofs(scenes);
}

}  // namespace barrier_bench::internal

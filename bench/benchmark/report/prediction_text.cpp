#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "benchmark/report/explanation.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/text.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// The model's time, or HUGE_VAL if it has none, so that such a barrier sorts last.
double predicted_ns(const Explanation& explanation, Transport transport) {
  const auto found = explanation.forecasts.find(transport);
  return found == explanation.forecasts.end() ? HUGE_VAL : found->second.ns;
}

std::string cell(double ns) { return ns == HUGE_VAL ? "-" : format_number(ns); }

/// Adds a row for each of the scene's barriers, the fastest first.
void add_rows(Grid& grid, const Scene& scene) {
  std::vector<const Explanation*> ranked;
  ranked.reserve(scene.explanations.size());
  for (const Explanation& explanation : scene.explanations) ranked.push_back(&explanation);
  std::ranges::stable_sort(ranked, {},
                           [&](auto* each) { return predicted_ns(*each, scene.ranked_by); });
  for (const Explanation* each : ranked) {
    std::vector<std::string> cells{each->asked().name(), std::string(to_string(scene.placement)),
                                   std::to_string(scene.size())};
    if (each->forecasts.empty()) {
      std::string why = each->spec.algorithm->schedule ? each->remark : "it declares no accesses";
      if (each->spec.algorithm->name == "mpi-barrier")
        why = fmt::format("no schedule of messages is known for {}", scene.library);
      if (scene.oversubscribed) why = "ranks share CPUs";
      grid.add(cells, each->wrong
                          ? "WRONG: " + each->remark
                          : "no prediction: " + why + (each->chooser ? "; " + each->choice() : ""));
      continue;
    }
    cells.insert(cells.end(), {each->costs ? std::to_string(each->depth) : "-",
                               each->costs ? std::to_string(each->costs->signals) : "-",
                               cell(predicted_ns(*each, Transport::shm)),
                               cell(predicted_ns(*each, Transport::mpi)),
                               cell(scene.bound_ns.value_or(HUGE_VAL))});
    grid.add(cells, each->choice());
  }
}

/// The critical path as a table. Signals that one rank receives one after the other, at one level,
/// share a row.
std::string critical_path(const std::vector<Transfer>& path, const Locality& locality) {
  constexpr int most_rows = 40;
  const auto level = [&](const Transfer& each) {
    return common_level(locality, each.sender, each.receiver);
  };
  Grid grid({"from", "to", "in", "signals", "costs ns", "until ns"}, 3);
  double before_ns = 0;
  auto first = path.begin();
  for (int row = 0; first != path.end() && row < most_rows; ++row) {
    const auto end = std::find_if(first, path.end(), [&](const Transfer& each) {
      return each.receiver != first->receiver || level(each) != level(*first);
    });
    std::vector<int> senders;
    std::transform(first, end, std::back_inserter(senders), std::mem_fn(&Transfer::sender));
    const double until_ns = std::prev(end)->received_ns;
    grid.add({name_ranks(senders), name_ranks({first->receiver}), locality[level(*first)].name,
              std::to_string(senders.size()),
              format_number(until_ns - std::exchange(before_ns, until_ns)),
              format_number(until_ns)});
    first = end;
  }
  if (first == path.end()) return grid.render();
  return grid.render() + fmt::format("  and {} more, until {} ns; --json has all\n",
                                     path.end() - first, format_number(path.back().received_ns));
}

}  // namespace

std::string predictions_as_text(const std::vector<Scene>& scenes) {
  Grid grid({"algorithm", "placement", "ranks", "depth", "signals", "predicted: shm ns", "mpi ns",
             "bound ns"},
            2);
  for (const Scene& scene : scenes) add_rows(grid, scene);
  std::string text = grid.render();

  const Scene& scene = scenes.front();
  for (const auto& [transport, forecast] : scene.explanations.front().forecasts) {
    if (scenes.size() > 1 || scene.explanations.size() > 1 || forecast.critical_path.empty())
      continue;
    text +=
        fmt::format("\nPredicted critical path over {}, of one barrier that all enter together\n",
                    to_string(transport));
    text += critical_path(forecast.critical_path, scene.locality);
  }
  const bool unvalidated = std::ranges::any_of(scenes, [](auto& each) { return each.size() > 2; });
  return text + "\n" +
         paragraph("", std::string(
                           "These are a model's predictions for barriers back to back, and no "
                           "measurements. bound: its lower bound for any barrier on these CPUs. ") +
                           (unvalidated ? unvalidated_note : ""));
}

}  // namespace barrier_bench::internal

// explain: prove and cost schedules for any machine, without running them.
#include <fmt/format.h>

#include "benchmark/commands/command.hpp"
#include "benchmark/commands/scenes.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/explanation.hpp"
#include "runtime/catalogue/parameters.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "runtime/tuning/tuned.hpp"

namespace barrier_bench::internal {
namespace {

/// Proves one algorithm and counts its costs. One that is past a limit is an error if it is
/// `alone`, and otherwise gets a row that says so.
Explanation explain(const AlgorithmSpec& spec, const Scene& scene, bool alone) {
  Explanation explanation{spec};
  if (!spec.algorithm->schedule) {
    explanation.remark = "has no schedule: who signals whom is not fixed in advance";
    return explanation;
  }
  try {
    explanation.schedule = spec.schedule_on(scene.locality);
    Proof proof = prove(explanation.schedule);
    explanation.depth = proof.depth;
    explanation.depth_before = std::move(proof.depth_before);
    const bool pull = flags_in(spec.resolved(Transport::shm)).pull;
    explanation.costs = count_costs(explanation.schedule, scene.locality, pull);
  } catch (const WrongBarrier& error) {
    explanation.wrong = true;
    explanation.remark = error.what();
  } catch (const Error& error) {
    if (alone) throw Error(fmt::format("cannot explain {}: {}", spec.name(), error.what()));
    explanation.remark = error.what();
  }
  return explanation;
}

/// Adds a prediction for each transport. With `drawn`, it keeps the transfers for a picture.
void add_forecasts(Explanation& explanation, const Scene& scene, const LatencyMap& map,
                   bool drawn) {
  constexpr std::size_t most_drawn = 20'000;
  if (explanation.spec.algorithm->schedule && !explanation.costs) return;
  for (const Transport transport : {Transport::shm, Transport::mpi}) {
    if (explanation.chooser && transport != Transport::shm) continue;
    std::optional<Prediction> prediction;
    const std::string fault =
        failure_of([&] { prediction = predict(explanation.spec.over(transport), scene, map); });
    if (!fault.empty()) std::tie(explanation.wrong, explanation.remark) = std::pair(true, fault);
    if (!prediction) continue;
    Forecast& forecast =
        explanation.forecasts[transport] = {prediction->ns, prediction->critical_path(), {}};
    if (drawn && prediction->transfers.size() <= most_drawn)
      forecast.timeline = std::move(prediction->transfers);
  }
}

/// Throws Error past a limit on signals, since writing one down or playing it through takes far
/// longer than counting it.
void require_few_signals(const std::vector<Scene>& scenes,
                         const std::vector<AlgorithmSpec>& specs) {
  constexpr std::size_t most_signals_in_all = std::size_t{1} << 25;
  std::size_t signals = 0;
  for (const Scene& scene : scenes) {
    for (const AlgorithmSpec& spec : specs) {
      // What fails here is explained later.
      failure_of([&] {
        if (spec.algorithm->schedule) signals += count_signals(spec.schedule_on(scene.locality));
      });
      if (signals <= most_signals_in_all) continue;
      throw Error(
          fmt::format("with --json or --latencies, that is more than the limit of {} signals over "
                      "all explanations",
                      most_signals_in_all));
    }
  }
}

/// The one transport that -t names or that all algorithms have in their names, if there is just
/// one.
std::optional<Transport> only_transport(const Axes& axes) {
  std::set<Transport> named;
  for (const AlgorithmSpec& each : axes.algorithms) {
    if (each.given_transport) named.insert(*each.given_transport);
  }
  if (axes.algorithms.empty() || !std::ranges::all_of(axes.algorithms, [](auto& each) {
        return each.given_transport.has_value();
      }))
    named.insert(axes.transports.begin(), axes.transports.end());
  return named.size() == 1 ? std::optional(*named.begin()) : std::nullopt;
}

void require_searchable(const Request& request, const std::vector<Scene>& scenes) {
  constexpr int most_ranks_in_all = 2048;
  if (!request.latencies) throw Error("--best needs --latencies: the model predicts from a map");
  if (const auto only = only_transport(request.axes);
      only != Transport::shm && only != Transport::mpi)
    throw Error("--best needs one transport: -t shm or -t mpi");
  int ranks = 0;
  for (const Scene& scene : scenes) {
    if (scene.oversubscribed)
      throw Error(
          fmt::format("--best needs a CPU for each rank, and {} ranks share theirs", scene.size()));
    ranks += scene.size();
  }
  if (ranks > most_ranks_in_all) {
    throw Error(
        fmt::format("with --best, that is more than the limit of {} ranks over all searches",
                    most_ranks_in_all));
  }
}

/// The barriers that `--best` finds for this scene. Throws if the model can predict none.
std::vector<AlgorithmSpec> search_in(const Scene& scene, const std::vector<AlgorithmSpec>& starts,
                                     const Request& request) {
  std::vector<AlgorithmSpec> best = best_barriers(starts, scene.ranked_by, scene,
                                                  request.latencies.value(), request.best.value());
  if (!best.empty()) return best;
  throw Error(
      fmt::format("at {}, the search finds none of these algorithms that it can predict over {}",
                  counted(scene.size(), "rank"), to_string(scene.ranked_by)));
}

int explain_all(const Request& request, const Catalogue& catalogue) {
  if (request.axes.waits.size() > 1) throw Error("explain takes one --wait");
  std::vector<AlgorithmSpec> asked = request.axes.algorithms;
  if (asked.empty()) {
    std::ranges::copy_if(catalogue.all(), std::back_inserter(asked),
                         [](auto& spec) { return !spec.algorithm->baseline; });
    if (request.latencies && !request.best) asked.push_back(catalogue.parse_one("mpi-barrier"));
  }
  // The library tells its settings without a job, but may take a second over it.
  Catalogue with_variants = catalogue;
  std::optional<Library> library;
  if (request.latencies &&
      std::ranges::any_of(asked, [](auto& spec) { return spec.algorithm->name == "mpi-barrier"; }))
    library.emplace(with_variants);
  std::vector<Scene> scenes = list_scenes(request, asked.size());
  if (request.best) require_searchable(request, scenes);
  if (request.json || request.latencies) require_few_signals(scenes, asked);

  bool any_wrong = false;
  for (Scene& scene : scenes) {
    if (request.latencies) scene.bound_ns = bound_ns(scene, *request.latencies);
    scene.ranked_by =
        only_transport(request.axes) == Transport::mpi ? Transport::mpi : Transport::shm;
    const std::vector<AlgorithmSpec> specs =
        request.best ? search_in(scene, asked, request) : asked;
    if (library) scene.library = library->identity().summary();
    for (const AlgorithmSpec& named : specs) {
      AlgorithmSpec spec = library ? library->as_modelled(named, scene.size()) : named;
      if (is_tuned(named)) {
        const Waiting waiting{request.axes.waits.front().value_or(Wait::adaptive),
                              scene.oversubscribed};
        spec = first_choice(scene.locality, {.spins = waiting.spins()});
      }
      Explanation& explanation =
          scene.explanations.emplace_back(explain(spec, scene, specs.size() == 1));
      if (is_tuned(named)) explanation.chooser = named;
      const bool drawn = request.json && specs.size() * scenes.size() <= 16;
      if (request.latencies) add_forecasts(explanation, scene, *request.latencies, drawn);
      any_wrong = any_wrong || explanation.wrong;
      if (!request.json && specs.size() > 1) explanation.schedule = {};  // No table shows it.
    }
  }
  print_result(request.json ? explanations_as_json(scenes) : explanations_as_text(scenes));
  return any_wrong ? 1 : 0;
}

using enum OptionGroup;

const Register<Command> explain_command({
    .syntax = {"explain",
               "Prove, draw and predict barriers; needs no mpiexec",
               {selection, counting, placing, waiting, predicting, imagining, explaining,
                scripting},
               {"--algorithm", "--transport", "--ranks", "--topology", "--latencies", "--best",
                "--json"},
               {"barrier-bench explain -a tree --ranks 12 --topology \"pack:2 core:6 pu:1\"",
                "barrier-bench explain --latencies map.json --best 5 -t shm"}},
    .without_mpi = explain_all,
});

}  // namespace
}  // namespace barrier_bench::internal

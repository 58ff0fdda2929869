// The main job: check the barriers, time them, rank them.
#include "benchmark/commands/experiment.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/table.hpp"
#include "runtime/model/prediction.hpp"

namespace barrier_bench::internal {
namespace {

/// The model knows ranks of one node that stay on their CPUs and spin, back to back.
bool is_modelled(const Case& planned, const Lineup& lineup) {
  return planned.pattern.name == "back-to-back" &&
         (planned.wait == Wait::spin || planned.wait == Wait::adaptive) && lineup.nodes == 1 &&
         lineup.pinned;
}

void predict_cases(SampleLog& log, const LatencyMap& map, const Library& library) {
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const Case& planned = log.plan.cases[index];
    const Lineup& lineup = log.plan.lineup_of(planned);
    if (!log.cases[index].runnable || !is_modelled(planned, lineup)) continue;
    std::optional<double>& slowest_ns = log.cases[index].predicted_ns;
    for (const Seating& team : lineup.teams) {
      const std::string fault = failure_of([&] {
        if (const auto prediction =
                predict(library.as_modelled(planned.spec, team.size()), team, map))
          slowest_ns = std::max(slowest_ns.value_or(0), prediction->ns);
      });
      if (!fault.empty()) log.cases[index].rule_out(Status::wrong, fault);
    }
  }
}

int run(Request& request, const Launch& launch) {
  const auto report = [](const Results& results) {
    return heading(results) + ranking(results) + answer(results);
  };
  const std::optional<LatencyFile>& map = request.latencies;
  const auto admit = [&](const Plan& plan) {
    for (const Lineup& lineup : plan.lineups) {
      if (map && lineup.nodes == 1 && lineup.pinned) require_in_map(*map, lineup.cpus);
    }
  };
  const auto measure = [&](const MeasureContext& context) {
    if (map) predict_cases(context.log, *map, launch.library);
    check_and_time(context);
  };
  return run_experiment(request, launch, {.admit = admit, .measure = measure, .report = report});
}

using enum OptionGroup;

const Register<Command> run_command({
    .syntax = {"",
               "Measures barrier algorithms inside one node, against MPI_Barrier.",
               {selection, counting, placing, teaming, waiting, launching, timing, comparing,
                predicting}},
    .on_all_ranks = run,
});

}  // namespace
}  // namespace barrier_bench::internal

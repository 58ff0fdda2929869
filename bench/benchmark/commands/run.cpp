// The main job: check the barriers, time them, rank them.
#include "benchmark/commands/experiment.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/table.hpp"
#include "runtime/model/prediction.hpp"

namespace barrier_bench::internal {
namespace {

/// The model knows ranks of one node that stay on their CPUs and spin, back to back.
bool is_modelled(const Case& planned, const TeamSet& team_set) {
  return planned.pattern.name == "back-to-back" &&
         (planned.wait == Wait::spin || planned.wait == Wait::adaptive) && team_set.nodes == 1 &&
         team_set.pinned;
}

void predict_cases(SampleLog& log, const LatencyMap& map, const Library& library) {
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const Case& planned = log.plan.cases[index];
    const TeamSet& team_set = log.plan.team_set_of(planned);
    if (!log.cases[index].runnable || !is_modelled(planned, team_set)) continue;
    std::optional<double>& slowest_ns = log.cases[index].predicted_ns;
    for (const Seating& team : team_set.teams) {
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
    for (const TeamSet& team_set : plan.team_sets) {
      if (map && team_set.nodes == 1 && team_set.pinned) require_in_map(*map, team_set.cpus);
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
               "Time barrier algorithms inside one node, against MPI_Barrier",
               {selection, counting, placing, teaming, waiting, launching, timing, comparing,
                predicting},
               {"--algorithm", "--transport", "--ranks", "--pattern", "--out"},
               {"mpiexec -n 8 barrier-bench",
                "mpiexec -n 8 barrier-bench -a tuned,tree --ranks pow2 -o run.json"}},
    .on_all_ranks = run,
});

}  // namespace
}  // namespace barrier_bench::internal

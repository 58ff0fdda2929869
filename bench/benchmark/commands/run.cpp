// The main job: check the barriers, time them, rank them.
#include "benchmark/commands/dry_run.hpp"
#include "benchmark/commands/experiment.hpp"
#include "benchmark/launch/survey.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/next_step.hpp"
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

/// Throws Error if there is a map, and it lacks CPUs for which a prediction will be made.
void require_cpus_in(const std::optional<LatencyFile>& map, const Plan& plan) {
  for (const TeamSet& team_set : plan.team_sets) {
    if (map && team_set.nodes == 1 && team_set.pinned) require_in_map(*map, team_set.cpus);
  }
}

/// Notes the prediction for each case's slowest team. A case that would never end is wrong.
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

int plan_without_ranks(const Request& request, const Catalogue& catalogue) {
  print_result(describe_run(request, catalogue, imagine_machine(request)));
  return 0;
}

int plan_for_these_ranks(const Request& request, const Launch& launch) {
  const Communicators world(MPI_COMM_WORLD);
  const Machine machine =
      survey(world, launch.home, request.axes.placements, request.cpu_filter, std::nullopt);
  const std::string plan = describe_run(request, launch.catalogue, machine);
  if (world.rank() == 0) print_result(plan);
  return 0;
}

std::string results_as_text(const Results& results) {
  return heading(results) + ranking(results) + answer(results);
}

const Register<Format> text_format({console_format, results_as_text});

/// The report in the format that was asked for. A run that saved nothing ends with how to do so.
std::string report_text(const Request& request, const Results& results) {
  const std::string text = format_called(request.printed_format).write(results);
  const bool is_lost =
      request.outputs.empty() && request.printed_format == console_format && results.complete;
  return is_lost ? text + how_to_save_and_plot(results.environment) : text;
}

/// A run from its start to its last line: plan, check, measure, analyse, report.
int run(Request& request, const Launch& launch) {
  if (request.dry_run || request.lists_cases) return plan_for_these_ranks(request, launch);
  if (request.topology) throw Error("a run times this machine; --topology is for its --dry-run");
  if (request.json) throw Error("--json is for --dry-run; a run's JSON goes to -o FILE.json");

  const PlannedLaunch planned = plan_launch(request, launch);
  const std::optional<LatencyFile>& map = request.latencies;
  planned.on_rank_0([&] { require_cpus_in(map, planned.plan); });

  const ReportText text = std::bind_front(report_text, std::cref(request));
  return run_experiment(planned, text, [&](Experiment& experiment) {
    if (map) predict_cases(experiment.director().log, *map, launch.library);
    experiment.check();
    experiment.measure();
    const Results results = experiment.analyse();
    return experiment.report(results);
  });
}

using enum OptionGroup;

const Register<Command> run_command({
    .syntax = {"",
               "Time barrier algorithms inside one node, against MPI_Barrier",
               {selection, counting, placing, teaming, waiting, launching, timing, comparing,
                predicting, planning, imagining, scripting},
               {"--algorithm", "--transport", "--ranks", "--pattern", "--out", "--dry-run"},
               {"mpiexec -n 8 barrier-bench",
                "mpiexec -n 8 barrier-bench -a tuned,tree --ranks pow2 -o run.json"}},
    .on_all_ranks = run,
    .without_mpi = plan_without_ranks,
});

}  // namespace
}  // namespace barrier_bench::internal

#include "benchmark/commands/experiment.hpp"

#include <fmt/format.h>

#include "benchmark/analysis/cpu_quota.hpp"
#include "benchmark/analysis/warnings.hpp"
#include "benchmark/commands/identify.hpp"
#include "benchmark/launch/mpi_session.hpp"
#include "benchmark/launch/survey.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/measure/same_barriers.hpp"

namespace barrier_bench::internal {
namespace {

/// The warnings that can be given before anything is timed.
Warnings warnings_about(const PlannedLaunch& planned, const Environment& environment) {
  const Machine& machine = planned.machine;
  Warnings warnings = warnings_before(environment, machine, planned.plan);
  for (std::string& message :
       planned.launch.library.futile_settings({machine.size(), machine.nodes_by_mpi}))
    warnings.push_back({"futile-setting", std::move(message)});
  return warnings;
}

}  // namespace

void PlannedLaunch::on_rank_0(const std::function<void()>& step) const {
  together(MPI_COMM_WORLD, [&] {
    if (world.rank() == 0) step();
  });
}

PlannedLaunch plan_launch(Request& request, const Launch& launch, Topic topic) {
  request.sampling.seed = from_first_rank(MPI_COMM_WORLD, request.sampling.seed);
  std::optional<ResultFiles> files;
  PvarReader pvars;
  together(MPI_COMM_WORLD, [&] {
    if (rank_in(MPI_COMM_WORLD) == 0)
      files.emplace(request.outputs, topic == Topic::map ? Content::map : Content::cases);
    pvars = PvarReader(launch.library, request.pvars);
  });

  Communicators world(MPI_COMM_WORLD);
  Machine machine =
      survey(world, launch.home, request.axes.placements, request.cpu_filter, request.topology);
  Plan plan = make_plan(request.axes.or_all_of(launch.catalogue), request.sampling, machine);
  return {request,
          launch,
          topic,
          std::move(files),
          std::move(pvars),
          std::move(world),
          std::move(machine),
          std::move(plan)};
}

Experiment::Experiment(const PlannedLaunch& planned, SampleLog& log, Worker& worker,
                       const DeathWatch& death_watch, ReportText text)
    : planned_(planned),
      log_(log),
      environment_(describe_environment(planned.request.arguments, planned.machine,
                                        planned.launch.library.identity(),
                                        identify_launch(planned.request, planned.machine))),
      early_warnings_(warnings_about(planned, environment_)),
      throttled_at_start_(throttled_periods()),
      reporter_(planned.files.value(), std::move(text), early_warnings_),
      director_(planned.world, worker, log, planned.pvars, death_watch, planned.request.quiet,
                [this](const std::string& why) {
                  reporter_.report_cut_short(results_so_far(/*complete=*/false), why);
                }) {}

void Experiment::check(const CaseFilter& is_wanted) {
  mark_same_barriers(director_.log);
  check_cases(director_, before_timing, is_wanted);
}

void Experiment::measure(const CaseFilter& is_wanted) {
  time_in_rounds(director_, is_wanted, [this] {
    reporter_.save_partial_if_due([this] { return results_so_far(/*complete=*/false); });
  });
}

Results Experiment::analyse() {
  director_.dismiss();
  return results_so_far(/*complete=*/!director_.interrupted());
}

int Experiment::report(const Results& results) {
  if (results.complete) return reporter_.report_finished(results);
  reporter_.report_cut_short(results, "the run was interrupted by a signal");
  return 1;
}

Results Experiment::results_so_far(bool complete) const {
  const Launch& launch = planned_.launch;
  Results results = summarize(log_, environment_);
  results.complete = complete;
  results.label = planned_.request.label;
  results.rows = planned_.request.rows;
  results.environment.throttled_periods = throttled_periods() - throttled_at_start_;
  results.warnings = early_warnings_;
  for (Warning& warning : warnings_after(results)) results.warnings.push_back(std::move(warning));
  if (planned_.topic == Topic::map) results.map = summarize_map(log_, launch.home.topology);
  if (planned_.topic == Topic::library)
    results.findings = conclude(results, launch.library, launch.catalogue);
  return results;
}

int run_experiment(const PlannedLaunch& planned, const ReportText& text,
                   const std::function<int(Experiment&)>& steps) {
  const Communicators& world = planned.world;
  SampleLog log{planned.plan};
  Worker worker(world, planned.machine, log, planned.launch.library, planned.pvars);
  const DeathWatch death_watch(world, worker.control_block());
  // From here on a failure strikes one rank, while the others wait for it.
  try {
    catch_stop_signals();
    if (world.rank() != 0) {
      follow(world, worker);
      return 0;
    }
    Experiment experiment(planned, log, worker, death_watch, text);
    return steps(experiment);
  } catch (const std::exception& error) {
    print_error(fmt::format("rank {} cannot go on: {}", world.rank(), error.what()));
    abort_launch();
  }
}

}  // namespace barrier_bench::internal

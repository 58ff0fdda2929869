#include "benchmark/commands/experiment.hpp"

#include <fmt/format.h>

#include "benchmark/analysis/warnings.hpp"
#include "benchmark/commands/identify.hpp"
#include "benchmark/launch/mpi_session.hpp"
#include "benchmark/launch/survey.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/measure/mpi_director.hpp"
#include "benchmark/report/files.hpp"

namespace barrier_bench::internal {
namespace {

/// Rank 0's part.
class Experiment {
 public:
  Experiment(const Request& request, const Library& library, const CommandHooks& hooks,
             const Machine& machine, SampleLog& log, const ResultFiles& files)
      : request_(request),
        hooks_(hooks),
        files_(files),
        log_(log),
        environment_(describe_environment(request.arguments, machine, library.identity(),
                                          identify_launch(request, machine))),
        early_warnings_(warnings_before(environment_, machine, log.plan)) {
    for (std::string& message : library.futile_settings({machine.size(), machine.nodes_by_mpi})) {
      early_warnings_.push_back({"futile-setting", std::move(message)});
    }
  }

  int run(const Communicators& world, Worker& worker, const DeathWatch& death_watch,
          const PvarReader& pvars) {
    for (const Warning& warning : early_warnings_) print_warning(warning.code, warning.message);
    MpiDirector director(world, worker, log_, death_watch, [this](auto& why) { cut_short(why); });
    hooks_.measure({director, log_, pvars, now_ns, [this](auto& line) { show(line); },
                    [this] { save_progress(); }});
    director.dismiss();

    if (director.interrupted()) return cut_short("the run was interrupted by a signal");
    // Saving comes first: a closed pipe, or a launcher out of patience, may end us as we print.
    const Results finished = results(/*complete=*/true);
    const std::string not_saved = failure_of([&] { files_.save(finished); });
    const bool shown = present(finished);
    if (!not_saved.empty()) print_error(not_saved);
    if (report_wrong_cases(finished)) return 1;
    return shown && not_saved.empty() ? 0 : 2;
  }

 private:
  [[nodiscard]] Results results(bool complete) const {
    Results results = summarize(log_, environment_);
    results.complete = complete;
    results.label = request_.label;
    results.rows = request_.rows;
    results.environment.throttled_periods = throttled_periods() - throttled_at_start_;
    results.warnings = early_warnings_;
    for (Warning& warning : warnings_after(results)) results.warnings.push_back(std::move(warning));
    hooks_.annotate(results);
    return results;
  }

  /// Returns false if standard output did not take the report.
  bool present(const Results& results) const {
    for (std::size_t late = early_warnings_.size(); late < results.warnings.size(); ++late) {
      print_warning(results.warnings[late].code, results.warnings[late].message);
    }
    const std::string failure = failure_of([&] { print_result(hooks_.report(results)); });
    if (!failure.empty()) print_error(failure);
    return failure.empty();
  }

  static bool report_wrong_cases(const Results& results) {
    bool any = false;
    for (const CaseResult& result : results.cases) {
      if (result.log->status != Status::wrong) continue;
      print_error(fmt::format("{} is wrong: {}", result.planned->name, result.log->reason));
      any = true;
    }
    return any;
  }

  int cut_short(const std::string& why) {
    const Results so_far = results(/*complete=*/false);
    const bool saved = files_.wanted() && try_to_save_partial(so_far);
    present(so_far);
    report_wrong_cases(so_far);
    print_error(saved ? fmt::format("{}. What was finished is in {}", why, files_.partial_path())
                      : why);
    return 1;
  }

  bool try_to_save_partial(const Results& results) {
    const std::string failure = failure_of([&] { files_.save_partial(results); });
    if (failure.empty()) return true;
    if (!std::exchange(warned_of_saving_, true)) print_warning("not-saved", failure);
    return false;
  }

  void save_progress() {
    if (!files_.wanted() || now_ns() < next_save_ns_) return;
    // The file grows with the run, so it is rewritten only as often as takes a twentieth of the
    // time.
    const std::int64_t start = now_ns();
    try_to_save_partial(results(/*complete=*/false));
    next_save_ns_ = start + 20 * (now_ns() - start);
  }

  void show(const std::string& progress) {
    constexpr std::int64_t interval_ns = 3'000'000'000;
    if (request_.quiet || now_ns() - last_progress_ns_ < interval_ns) return;
    last_progress_ns_ = now_ns();
    print_progress(progress);
  }

  const Request& request_;
  const CommandHooks& hooks_;
  const ResultFiles& files_;
  SampleLog& log_;
  Environment environment_;
  std::vector<Warning> early_warnings_;
  std::int64_t throttled_at_start_ = throttled_periods();
  std::int64_t last_progress_ns_ = now_ns();
  std::int64_t next_save_ns_ = 0;
  bool warned_of_saving_ = false;
};

}  // namespace

int run_experiment(Request& request, const Launch& launch, const CommandHooks& hooks) {
  const Library& library = launch.library;
  request.sampling.seed = from_first_rank(MPI_COMM_WORLD, request.sampling.seed);
  std::optional<ResultFiles> files;
  std::optional<PvarReader> pvars;
  together(MPI_COMM_WORLD, [&] {
    if (rank_in(MPI_COMM_WORLD) == 0) files.emplace(request.outputs, hooks.content);
    pvars.emplace(library, request.pvars);
  });
  const Communicators world(MPI_COMM_WORLD);
  const Machine machine =
      survey(world, launch.home, request.axes.placements, request.cpu_filter, request.topology);
  const Plan plan = make_plan(request.axes.or_all_of(launch.catalogue), request.sampling, machine);
  together(MPI_COMM_WORLD, [&] {
    if (files) hooks.admit(plan);
  });
  SampleLog log{plan};
  Worker worker(world, machine, log, library, *pvars);
  const DeathWatch death_watch(world, worker.control_block());

  // From here on a failure strikes one rank, while the others wait for it.
  try {
    catch_stop_signals();
    if (files) {
      return Experiment(request, library, hooks, machine, log, *files)
          .run(world, worker, death_watch, *pvars);
    }
    follow(world, worker);
    return 0;
  } catch (const std::exception& error) {
    print_error(fmt::format("rank {} cannot go on: {}", world.rank(), error.what()));
    abort_launch();
  }
}

}  // namespace barrier_bench::internal

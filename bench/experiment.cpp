#include "experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launch.hpp"
#include "measure/warnings.hpp"
#include "report/files.hpp"
#include "report/terminal.hpp"
#include "runtime/clock.hpp"

namespace barrier_bench {
namespace {

/// Why `step` failed, or nothing.
std::string failure_of(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

/// Rank 0's part.
class Conductor {
 public:
  Conductor(const Options& options, const Library& library, const Programme& programme, Job& job,
            const Plan& plan, Worker& worker, const Lifelines& lifelines, const ResultFiles& files)
      : options_(options),
        programme_(programme),
        files_(files),
        environment_(describe_environment(options, job, plan, library.identity())),
        early_warnings_(warnings_before(environment_, job, plan)),
        logbook_(plan, worker.obstacles()),
        director_(job, plan, worker, logbook_, lifelines,
                  {.progress = [this](const std::string& line) { show(line); },
                   .round_finished = [this] { save_progress(); },
                   .stuck = [this](const std::string& why) { cut_short(why); }}) {
    for (std::string& message : library.futile_settings()) {
      early_warnings_.push_back({"futile-setting", std::move(message)});
    }
  }

  int conduct() {
    for (const Warning& warning : early_warnings_) print_warning(warning.code, warning.message);
    programme_.direct(director_);
    director_.dismiss();

    if (director_.interrupted()) return cut_short("the run was interrupted by a signal");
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
    Results results = summarize(logbook_, environment_);
    results.complete = complete;
    results.label = options_.label;
    results.environment.throttled_periods = throttled_periods() - throttled_at_start_;
    results.warnings = early_warnings_;
    for (Warning& warning : warnings_after(results)) results.warnings.push_back(std::move(warning));
    programme_.annotate(results);
    return results;
  }

  /// Returns false if standard output did not take the report.
  bool present(const Results& results) const {
    for (std::size_t late = early_warnings_.size(); late < results.warnings.size(); ++late) {
      print_warning(results.warnings[late].code, results.warnings[late].message);
    }
    const std::string failure = failure_of([&] { print_result(programme_.report(results)); });
    if (!failure.empty()) print_error(failure);
    return failure.empty();
  }

  static bool report_wrong_cases(const Results& results) {
    bool any = false;
    for (const CaseResult& result : results.cases) {
      if (result.record->status != Status::wrong) continue;
      print_error(fmt::format("{} is wrong: {}", result.spec->name, result.record->reason));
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
    // The file grows with the run, so it is rewritten only as often as takes a fifth of the time.
    const std::int64_t start = now_ns();
    try_to_save_partial(results(/*complete=*/false));
    next_save_ns_ = start + 5 * (now_ns() - start);
  }

  void show(const std::string& progress) {
    constexpr std::int64_t interval_ns = 3'000'000'000;
    if (options_.quiet || now_ns() - last_progress_ns_ < interval_ns) return;
    last_progress_ns_ = now_ns();
    print_progress(progress);
  }

  const Options& options_;
  const Programme& programme_;
  const ResultFiles& files_;
  Environment environment_;
  std::vector<Warning> early_warnings_;
  std::int64_t throttled_at_start_ = throttled_periods();
  std::int64_t last_progress_ns_ = now_ns();
  std::int64_t next_save_ns_ = 0;
  bool warned_of_saving_ = false;
  Logbook logbook_;
  Director director_;
};

}  // namespace

int conduct(const Options& options, const Catalogue& catalogue, const Library& library,
            const Programme& programme) {
  std::optional<ResultFiles> files;
  std::optional<Axes> axes;
  std::optional<PvarReader> pvars;
  together(MPI_COMM_WORLD, [&] {
    axes = read_axes(options, catalogue, size_of(MPI_COMM_WORLD));
    if (rank_in(MPI_COMM_WORLD) == 0) files.emplace(options.outputs);
    pvars.emplace(library, options.pvars);
  });
  Job job(options, axes->placements);
  const Plan plan = make_plan(*axes, options, job.machine(), job.seed());
  Worker worker(job, plan, library, *pvars);
  const Lifelines lifelines(job, worker.board());

  // From here on a failure strikes one rank, while the others wait for it.
  try {
    catch_stop_signals();
    if (files)
      return Conductor(options, library, programme, job, plan, worker, lifelines, *files).conduct();
    follow(job, worker);
    return 0;
  } catch (const std::exception& error) {
    print_error(fmt::format("rank {} cannot go on: {}", job.rank(), error.what()));
    abort_launch();
  }
}

}  // namespace barrier_bench

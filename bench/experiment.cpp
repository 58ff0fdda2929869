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

/// Rank 0's part.
class Conductor {
 public:
  Conductor(const Options& options, const Library& library, const Programme& programme, Job& job,
            const Plan& plan, Worker& worker, const ResultFiles& files)
      : options_(options),
        programme_(programme),
        files_(files),
        environment_(describe_environment(options, job, plan, library.identity())),
        early_warnings_(warnings_before(environment_, job, plan)),
        logbook_(plan, worker.obstacles()),
        director_(job, plan, worker, logbook_,
                  {.progress = [this](const std::string& line) { show(line); },
                   .round_finished = [this] { save_progress(); },
                   .stuck = [this](const std::string& why) { give_up(why); }}) {
    for (std::string& message : library.futile_settings()) {
      early_warnings_.push_back({"futile-setting", std::move(message)});
    }
  }

  int conduct() {
    for (const Warning& warning : early_warnings_) print_warning(warning.code, warning.message);
    programme_.direct(director_);
    director_.dismiss();

    const bool complete = !director_.interrupted();
    const Results results = present(complete);
    if (!complete) return cut_short(results, "the run was interrupted by a signal");
    try {
      files_.save(results);
    } catch (const Error& error) {
      print_error(error.what());
      return 2;
    }
    return report_wrong_cases(results) ? 1 : 0;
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

  /// Shows the results before saving them, so that a full disk does not lose them.
  [[nodiscard]] Results present(bool complete) const {
    Results shown = results(complete);
    for (std::size_t late = early_warnings_.size(); late < shown.warnings.size(); ++late) {
      print_warning(shown.warnings[late].code, shown.warnings[late].message);
    }
    print_result(programme_.report(shown));
    return shown;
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

  int cut_short(const Results& results, const std::string& why) {
    report_wrong_cases(results);
    const bool saved = files_.wanted() && try_to_save_partial(results);
    print_error(saved ? fmt::format("{}. What was finished is in {}", why, files_.partial_path())
                      : why);
    return 1;
  }

  bool try_to_save_partial(const Results& results) {
    try {
      files_.save_partial(results);
      return true;
    } catch (const Error& error) {
      if (!std::exchange(warned_of_saving_, true)) print_warning("not-saved", error.what());
      return false;
    }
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

  void give_up(const std::string& why) { cut_short(present(/*complete=*/false), why); }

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

  // From here on a failure strikes one rank, while the others wait for it.
  try {
    catch_stop_signals();
    if (files) return Conductor(options, library, programme, job, plan, worker, *files).conduct();
    follow(job, worker);
    return 0;
  } catch (const std::exception& error) {
    print_error(fmt::format("rank {} cannot go on: {}", job.rank(), error.what()));
    abort_launch();
  }
}

}  // namespace barrier_bench

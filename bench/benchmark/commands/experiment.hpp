// The steps of a launch that runs barriers: plan, check, measure, analyse and report. run.cpp shows
// them in a row.
#pragma once

#include "benchmark/commands/command.hpp"
#include "benchmark/commands/reporter.hpp"
#include "benchmark/measure/mpi_director.hpp"

namespace barrier_bench::internal {

/// What a launch sets out to learn, which decides what its results hold.
enum class Topic { barriers, library, map };

/// What all ranks have agreed on before anything runs.
struct PlannedLaunch {
  const Request& request;
  const Launch& launch;
  Topic topic;
  /// Only rank 0 has the files.
  std::optional<ResultFiles> files;
  PvarReader pvars;
  Communicators world;
  Machine machine;
  Plan plan;

  /// Collective. Runs `step` on rank 0 alone, and throws what it throws on all ranks.
  void on_rank_0(const std::function<void()>& step) const;
};

/// Collective. Makes sure that the result files can be written, finds where the ranks are, and
/// lists the cases. Throws Error on all ranks.
PlannedLaunch plan_launch(Request& request, const Launch& launch, Topic topic = Topic::barriers);

/// Rank 0's part in a planned launch, while the other ranks follow its orders.
class Experiment {
 public:
  /// Prints the warnings that are known before anything is measured.
  Experiment(const PlannedLaunch& planned, SampleLog& log, Worker& worker,
             const DeathWatch& death_watch, ReportText text);

  /// For a subcommand that gives orders of its own.
  Director& director() { return director_; }

  /// Checks the cases briefly, and rules out those that are wrong.
  void check(const CaseFilter& is_wanted = any_case);
  /// Times the cases that have passed, and saves a partial file now and then.
  void measure(const CaseFilter& is_wanted = any_case);
  /// Dismisses the other ranks, and works out the figures from the samples.
  Results analyse();
  /// Saves and prints `results`. Returns the exit status.
  int report(const Results& results);

 private:
  [[nodiscard]] Results results_so_far(bool complete) const;

  const PlannedLaunch& planned_;
  const SampleLog& log_;
  Environment environment_;
  std::vector<Warning> early_warnings_;
  std::int64_t throttled_at_start_;
  Reporter reporter_;
  /// The director is the last member, since its watchdog's thread uses the others.
  MpiDirector director_;
};

/// Collective. Prepares the barriers, and then runs `steps` on rank 0, while the other ranks follow
/// its orders. Returns the exit status. `text` is given here, since a launch that hangs is reported
/// too.
int run_experiment(const PlannedLaunch& planned, const ReportText& text,
                   const std::function<int(Experiment&)>& steps);

}  // namespace barrier_bench::internal

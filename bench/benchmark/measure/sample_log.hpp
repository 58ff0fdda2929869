// What rank 0 has learnt so far. Each sample is held here, and nowhere else.
#pragma once

#include "benchmark/measure/noise_log.hpp"
#include "benchmark/mpi_library/pvars.hpp"
#include "benchmark/plan/plan.hpp"
#include "checker/finding.hpp"
#include "support/statistics.hpp"

namespace barrier_bench::internal {

enum class Status { ok, skipped, wrong, hung };

inline std::string_view to_string(Status status) {
  return std::array{"ok", "skipped", "wrong", "hung"}.at(static_cast<std::size_t>(status));
}

enum class Check { proof, processes, ordering, wrap_around };

inline std::string_view to_string(Check check) {
  return std::array{"proof", "processes", "ordering", "wrap-around"}.at(
      static_cast<std::size_t>(check));
}

struct Sample {
  int round;
  /// How many samples of any case were taken before it.
  std::size_t position = 0;
  std::int64_t episodes;
  /// For one barrier of the slowest team: its time while nothing held it up, and the hold-ups.
  double quiet_ns = 0;
  double held_up_ns = 0;
  /// The quiet time of a whole episode, with the delay of a late rank.
  double episode_ns = 0;
  bool preempted = false;
  /// CPU time over wall time, as the mean over the ranks.
  double cpu_share = 0;

  [[nodiscard]] double with_noise_ns() const { return quiet_ns + held_up_ns; }
};

struct CaseLog {
  Status status = Status::skipped;
  /// Why the status is not ok.
  std::string reason = "the run ended before it was reached";
  /// False once the case has been ruled out.
  bool runnable = true;
  std::map<Check, Finding> checks;
  std::int64_t checked_episodes = 0;
  /// How many of the checked episodes were in one long run on the same words.
  std::int64_t long_run_episodes = 0;
  int builds_for_checks = 0;
  Choice choice;
  /// For a variant of the library's barrier: what a program sets to get it.
  std::string variables;
  /// For a barrier among threads: the name of its runtime.
  std::string runtime;
  /// The first case of its team set and pattern that runs the very same barrier.
  std::optional<std::size_t> same_as;
  std::optional<double> predicted_ns;
  /// By how much ranks were late, if its pattern has them so and it got as far as being timed.
  std::optional<std::int64_t> delay_ns;
  /// One for each round, in order.
  std::vector<Sample> samples;
  /// The times of single episodes, under patterns that time those.
  Histogram durations;
  /// For each team: the sum of its samples, and what the pattern has kept of them.
  std::vector<std::pair<double, PatternData>> by_team;
  std::vector<PvarReading> pvars;

  Sample& add_sample(const Plan& plan, const Case& planned, std::int64_t episodes,
                     std::vector<RankTimes> ranks);
  void take_verdict_of(const CaseLog& other) {
    std::tie(status, reason, runnable, checks, checked_episodes, long_run_episodes) =
        std::tie(other.status, other.reason, other.runnable, other.checks, other.checked_episodes,
                 other.long_run_episodes);
  }
  void fail(Check check, const std::string& detail) {
    checks[check] = {Finding::Result::failed, detail};
    rule_out(Status::wrong, "the " + std::string(to_string(check)) + " check fails " + detail);
  }
  void rule_out(Status verdict, std::string why) {
    std::tie(status, reason, runnable) = std::tuple(verdict, std::move(why), false);
  }
};

/// What the ranks of a team set have found out about the machine.
struct TeamSetLog {
  /// The core-to-core latency in each round.
  std::vector<double> core_to_core_ns;
  NoiseLog noise;
};

/// Sums over all samples of the rank on one CPU. A kernel may book a thread's time late, so only
/// sums of many samples tell.
struct CpuLoad {
  double wall_ns = 0;
  double preempted_ns = 0;
  double other_threads_ns = 0;
  int preempted_samples = 0;
};

/// The one-way times between two ranks, in each pass of `map`.
struct PairLog {
  std::vector<double> core_to_core_ns;
  std::vector<double> message_ns;
};

/// All that a launch has measured. In its methods, `ranks` are the times of all ranks that carried
/// out an order.
struct SampleLog {
  const Plan& plan;
  std::vector<CaseLog> cases = std::vector<CaseLog>(plan.cases.size());
  std::vector<TeamSetLog> team_sets = std::vector<TeamSetLog>(plan.team_sets.size());
  /// The pairs that `map` has timed, by their ranks, the lower first.
  std::map<std::pair<int, int>, PairLog> pairs{};
  /// The load on each CPU, without the samples in which ranks shared CPUs.
  std::map<int, CpuLoad> load_by_cpu{};
  std::size_t sample_count = 0;
  int finished_rounds = 0;

  void add_sample(std::size_t index, std::int64_t episodes, std::vector<RankTimes> ranks);
  void add_core_to_core(std::size_t team_set, std::int64_t round_trips,
                        const std::vector<RankTimes>& ranks);
};

}  // namespace barrier_bench::internal

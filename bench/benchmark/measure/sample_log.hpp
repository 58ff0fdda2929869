// What rank 0 has learnt so far. Each sample is held here, and nowhere else.
#pragma once

#include "benchmark/mpi_library/pvars.hpp"
#include "benchmark/plan/plan.hpp"
#include "support/statistics.hpp"

namespace barrier_bench::internal {

enum class Status { ok, skipped, wrong, hung };

inline std::string_view to_string(Status status) {
  return std::array{"ok", "skipped", "wrong", "hung"}.at(static_cast<std::size_t>(status));
}

struct Sample {
  int round;
  /// How many samples of any case were taken before it.
  std::size_t position;
  std::int64_t episodes;
  /// Of the slowest team.
  double ns = 0;
  bool preempted;
  /// The mean over the ranks.
  double cpu_share = 0;
  /// Sums over the ranks. A kernel may book a thread's time late, so only sums of many samples
  /// tell.
  double preempted_ns = 0;
  double other_threads_ns = 0;
};

struct CaseLog {
  Status status = Status::skipped;
  /// Unless the status is ok.
  std::string reason = "the run ended before it was reached";
  /// Nothing has spoken against running it.
  bool runnable = true;
  std::int64_t checked_episodes = 0;
  Choice choice;
  /// Of one of the library's variants: what a program sets to get it.
  std::string variables;
  /// Of a barrier among threads.
  std::string runtime;
  /// The first case of its team set and pattern that runs the very same barrier.
  std::optional<std::size_t> same_as;
  std::optional<double> predicted_ns;
  /// One for each round, in order.
  std::vector<Sample> samples;
  /// Of single episodes, under patterns that time those.
  Histogram durations;
  /// By team, with the sum of its samples.
  std::vector<std::pair<double, Tally>> tallies;
  std::vector<PvarReading> pvars;

  void rule_out(Status verdict, std::string why) {
    std::tie(status, reason, runnable) = std::tuple(verdict, std::move(why), false);
  }
};

/// What the ranks of a team set have found out about the machine.
struct TeamSetLog {
  struct Probe {
    double elapsed_ns;
    double stalled_ns;
  };

  /// By round.
  std::vector<double> core_to_core_ns;
  std::set<int> preempted_latency_rounds;
  /// Each of the rank that stalled longest.
  std::vector<Probe> probes;
};

/// One way, in each pass of `map`.
struct PairLog {
  std::vector<double> core_to_core_ns;
  std::vector<double> message_ns;
};

/// `ranks` are the times of all ranks that carried out an order.
struct SampleLog {
  const Plan& plan;
  std::vector<CaseLog> cases = std::vector<CaseLog>(plan.cases.size());
  std::vector<TeamSetLog> team_sets = std::vector<TeamSetLog>(plan.team_sets.size());
  /// By two ranks, the lower first.
  std::map<std::pair<int, int>, PairLog> pairs{};
  std::size_t sample_count = 0;
  int finished_rounds = 0;

  void add_sample(std::size_t index, std::int64_t episodes, std::vector<RankTimes> ranks);
  void add_core_to_core(std::size_t team_set, std::int64_t round_trips,
                        const std::vector<RankTimes>& ranks);
  void add_probe(std::size_t team_set, const std::vector<RankTimes>& ranks);
};

}  // namespace barrier_bench::internal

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
  /// It was preempted, and the ranks' other threads ran for long enough to explain that.
  bool preempted_by_own_threads = false;
};

struct CaseLog {
  Status status = Status::skipped;
  /// Unless the status is ok.
  std::string reason = "the run ended before its turn";
  /// Nothing has spoken against running it.
  bool runnable = true;
  std::int64_t checked_episodes = 0;
  Choice choice;
  /// Of one of the library's variants: what a program sets to get it.
  std::string variables;
  /// Of a barrier among threads.
  std::string runtime;
  /// The first case of its lineup and pattern that runs the very same barrier.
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

/// What the ranks of a lineup have found out about the machine.
struct LineupLog {
  struct Probe {
    double elapsed_ns;
    double stalled_ns;
  };

  /// By round.
  std::vector<double> hand_over_ns;
  std::set<int> preempted_hand_overs;
  /// Each of the rank that stalled longest.
  std::vector<Probe> probes;
};

/// One way, in each pass of `map`.
struct PairLog {
  std::vector<double> hand_over_ns;
  std::vector<double> message_ns;
};

/// `ranks` are the times of all ranks that carried out an order.
struct SampleLog {
  const Plan& plan;
  std::vector<CaseLog> cases = std::vector<CaseLog>(plan.cases.size());
  std::vector<LineupLog> lineups = std::vector<LineupLog>(plan.lineups.size());
  /// By two ranks, the lower first.
  std::map<std::pair<int, int>, PairLog> pairs{};
  std::size_t sample_count = 0;
  int finished_rounds = 0;

  void add_sample(std::size_t index, std::int64_t episodes, std::vector<RankTimes> ranks);
  void add_hand_over(std::size_t lineup, std::int64_t round_trips,
                     const std::vector<RankTimes>& ranks);
  void add_probe(std::size_t lineup, const std::vector<RankTimes>& ranks);
};

}  // namespace barrier_bench::internal

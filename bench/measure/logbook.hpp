// What rank 0 has learnt so far.
#pragma once

#include "library/pvar_reading.hpp"
#include "measure/google_benchmark.hpp"
#include "measure/order.hpp"
#include "measure/plan.hpp"
#include "measure/statistics.hpp"

namespace barrier_bench {

enum class Status { ok, skipped, wrong, hung };

std::string_view to_string(Status status);

struct Obstacle {
  Status status;
  std::string reason;
};

struct Sample {
  int round;
  double ns;
  /// Under `work`: the same work without the barrier.
  double work_alone_ns = 0;
  /// Under `late` and `random`: from the first exit to the last.
  double exit_spread_ns = 0;
  bool preempted = false;
};

struct Record {
  Status status = Status::skipped;
  std::string reason = "the run ended before its turn";
  /// Nothing has spoken against running it.
  bool runnable = true;
  std::int64_t checked_episodes = 0;
  std::string chosen;
  /// One for each round, in order.
  std::vector<Sample> samples;
  /// Under patterns that time each call: all figures; under `per-call`, each rank's total too.
  Histogram calls;
  std::vector<double> total_ns_by_rank;
  std::int64_t calls_per_rank = 0;
  std::vector<PvarReading> pvars;
};

struct Logbook {
  Logbook(const Plan& planned, const std::vector<std::optional<Obstacle>>& obstacles);

  /// Both reduce the ranks' replies to one figure, keep it, and return it.
  Batch add_sample(std::size_t case_index, int round, std::int64_t iterations,
                   const std::vector<Reply>& replies);
  Batch add_hand_over(std::size_t seating, std::int64_t round_trips,
                      const std::vector<Reply>& replies);

  const Plan& plan;
  /// By case.
  std::vector<Record> records;
  /// By seating, then round.
  std::vector<std::vector<double>> hand_over_ns;
  BenchmarkRows rows;
  int finished_rounds = 0;
};

double slowest(const std::vector<Reply>& replies, double Reply::Figures::* figure);

}  // namespace barrier_bench

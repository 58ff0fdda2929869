// Ranks barriers by timing them in turns. It touches neither a clock nor MPI, so all ranks come to
// the same ranking.
#pragma once

#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal {

/// Places in memory. The same code takes a quarter longer on some cache lines than on others.
inline constexpr int addresses = 16;

struct Trial {
  /// Back to back, or from a late rank's arrival to the last exit.
  enum class Kind { loop, late };

  Kind kind;
  int barriers;
  int address;
};

/// Both are the slowest rank's.
struct Timed {
  double barrier_ns;
  double since_start_ns;
};

using RunTrial = std::function<Timed(const AlgorithmSpec&, Trial)>;

struct Rules {
  Trial::Kind kind = Trial::Kind::loop;
  /// Of one trial in a loop.
  double trial_ns = 0;
  int turns;
  /// After each turn but the first, the slower half is out, down to so many.
  std::size_t finalists = SIZE_MAX;
  /// The race ends with the trial that passes it.
  double budget_ns;
};

struct Placing {
  AlgorithmSpec spec;
  /// The median over its turns of its time over that turn's best, which cancels address and drift.
  double score;
};

struct Winner {
  AlgorithmSpec spec;
  Choice choice;
  /// Those that may still take its place.
  std::vector<AlgorithmSpec> rivals{};
};

/// Holds one race after another, and keeps the record.
class Races {
 public:
  explicit Races(RunTrial run_trial) : run_trial_(std::move(run_trial)) {}

  /// Best first, and those that lasted longer before those that were out sooner. The first of
  /// `candidates` always has a trial, and those that had none are not among them.
  std::vector<Placing> run(const std::vector<AlgorithmSpec>& candidates, const Rules& rules);

  [[nodiscard]] Winner declare(const AlgorithmSpec& winner,
                               std::vector<AlgorithmSpec> rivals = {}) const;

 private:
  RunTrial run_trial_;
  double spent_ns_ = 0;
  /// By name: whether it has had a trial.
  std::map<std::string, bool> entered_;
};

}  // namespace barrier_bench::internal

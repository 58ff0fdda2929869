#include "runtime/tuning/race.hpp"

#include <algorithm>

#include "runtime/timing/late_arrival.hpp"
#include "runtime/timing/own_pauses.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::size_t fewest_finalists = 3;
/// A late arrival takes long to time, so it waits until no more than these are left.
constexpr std::size_t most_timed_late = 16;
constexpr int most_rounds = 48;

/// One kind of trial: a runner's times over each round's best, which cancels address and drift.
struct Record {
  double latest_ns = 0;
  std::vector<double> sorted_ratios{};

  /// The median. Of two it is the better, since a trial can be held up, but not sped up.
  [[nodiscard]] double score() const {
    return sorted_ratios.empty() ? 1 : sorted_ratios[(sorted_ratios.size() - 1) / 2];
  }
};

struct Runner {
  const AlgorithmSpec* spec;
  Record loop;
  Record late{};
  std::vector<LoopTime> loop_times{};
  /// Its own rare pauses, as a share of its time.
  double pauses = 0;

  /// A long gap between polls can win the empty loop, and then oversleep the last rank's arrival.
  [[nodiscard]] double score() const { return loop.score() * late.score() * (1 + pauses); }
};

class Race {
 public:
  Race(const Rules& rules, const RunTrial& run_trial) : rules_(rules), run_trial_(run_trial) {}

  /// The first round is for as many as fit in a part of the budget.
  std::size_t admit(std::span<const Entrant> field) {
    for (const auto& [spec, ns] : field) {
      if (runners_.size() >= fewest_finalists && spent_ns_ > 0.35 * rules_.budget_ns) break;
      time(runners_.emplace_back(Runner{spec, {ns}}), Trial::Kind::loop);
    }
    note_ratios(&Runner::loop);
    runner_ns_ = spent_ns_ / static_cast<double>(runners_.size());
    round_ = 1;
    return runners_.size();
  }

  /// Returns false if the budget has no room for another.
  bool run_round() {
    const double affordable = (rules_.budget_ns - spent_ns_) / runner_ns_;
    // The slower half drops out, unless there is time for all to run several rounds more.
    const std::size_t kept =
        std::min(runners_.size(),
                 std::max({runners_.size() / 2, fewest_finalists,
                           static_cast<std::size_t>(std::clamp(affordable / 8, 0.0, 1e3))}));
    if (kept < 2 || static_cast<double>(kept) > affordable || round_ == most_rounds) return false;
    sort_rivals();
    runners_.resize(kept);

    const double start_ns = spent_ns_;
    for (Runner& runner : runners_) time(runner, Trial::Kind::loop);
    note_ratios(&Runner::loop);
    if (rules_.judges_late_arrivals && kept <= most_timed_late) {
      for (Runner& runner : runners_) time(runner, Trial::Kind::late);
      note_ratios(&Runner::late);
    }
    runner_ns_ = (spent_ns_ - start_ns) / static_cast<double>(kept);
    ++round_;
    return true;
  }

  std::vector<const AlgorithmSpec*> finalists() {
    sort_rivals();
    // The fewer the rounds, the more of a lead may be noise.
    const double margin = rules_.least_lead + 0.4 / round_;
    if (runners_.size() > 1 && runners_[1].score() * margin < runners_[0].score())
      std::swap(runners_[0], runners_[1]);
    std::vector<const AlgorithmSpec*> specs(std::min(runners_.size(), fewest_finalists));
    for (std::size_t place = 0; place < specs.size(); ++place) specs[place] = runners_[place].spec;
    return specs;
  }

 private:
  void time(Runner& runner, Trial::Kind kind) {
    const bool late = kind == Trial::Kind::late;
    Trial trial{kind, 0, round_ % addresses, runner.loop.latest_ns};
    const double fitting = rules_.trial_ns() / (trial.expected_ns + (late ? trial.delay_ns() : 0));
    trial.barriers = static_cast<int>(std::clamp(fitting, late ? 8.0 : 4.0, late ? 64 : 65536.0));
    const Timed timed = run_trial_(*runner.spec, trial);
    (late ? runner.late : runner.loop).latest_ns = std::max(timed.barrier_ns, 0.1);
    if (!late) runner.loop_times.push_back({timed.barrier_ns * trial.barriers, timed.held_up_ns});
    spent_ns_ = timed.since_start_ns;
  }

  void note_ratios(Record Runner::* kind) {
    double best_ns = (runners_.front().*kind).latest_ns;
    for (const Runner& runner : runners_) best_ns = std::min(best_ns, (runner.*kind).latest_ns);
    for (Runner& runner : runners_) {
      auto& [latest_ns, ratios] = runner.*kind;
      ratios.insert(std::ranges::upper_bound(ratios, latest_ns / best_ns), latest_ns / best_ns);
    }
  }

  void sort_rivals() {
    // What holds up the barrier in use is taken for the node's noise.
    for (Runner& runner : runners_) {
      const auto own = find_own_pauses(runner.loop_times, runners_.front().loop_times);
      runner.pauses = own ? own->share : 0;
    }
    std::ranges::stable_sort(runners_.begin() + 1, runners_.end(), {}, &Runner::score);
  }

  const Rules& rules_;
  const RunTrial& run_trial_;
  /// The barrier in use stays the first.
  std::vector<Runner> runners_;
  int round_ = 0;
  double spent_ns_ = 0;
  /// What one took in the latest round.
  double runner_ns_ = 0;
};

}  // namespace

/// The least delay lets a waiter get past its first quick polls.
double Trial::delay_ns() const { return std::max(1600.0, delay_for(expected_ns)); }

/// So that a race of any length has room for a few hundred.
double Rules::trial_ns() const { return std::clamp(budget_ns / 800, 6e3, 500e3); }

Outcome race(std::span<const Entrant> field, const Rules& rules, const RunTrial& run_trial) {
  Race race(rules, run_trial);
  const std::size_t entered = race.admit(field);
  while (race.run_round()) continue;
  return {race.finalists(), entered};
}

}  // namespace barrier_bench::internal

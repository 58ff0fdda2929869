#include "runtime/tuning/race.hpp"

#include <algorithm>

#include "runtime/timing/late_arrival.hpp"
#include "runtime/timing/own_pauses.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::size_t fewest_finalists = 3;
/// Late arrivals take long to time, so they are timed only once no more than so many contenders are
/// left.
constexpr std::size_t most_timed_late = 16;
constexpr int most_rounds = 48;

/// A contender's times in one kind of trial. Each is divided by its round's best, which cancels
/// address and drift.
struct TrialHistory {
  double latest_ns = 0;
  std::vector<double> sorted_ratios{};

  /// The median ratio. Of two it is the better, since a trial can be held up, but not sped up.
  [[nodiscard]] double score() const {
    return sorted_ratios.empty() ? 1 : sorted_ratios[(sorted_ratios.size() - 1) / 2];
  }
};

/// A barrier that is still in the race, with its times back to back and after a late arrival.
struct Contender {
  const AlgorithmSpec* spec;
  TrialHistory loop;
  TrialHistory late{};
  std::vector<LoopTime> loop_times{};
  /// The barrier's own rare pauses, as a share of its time.
  double pauses = 0;

  /// Lower is better. Both kinds of trial count, since a long gap between polls can win the empty
  /// loop, and then oversleep the last rank's arrival.
  [[nodiscard]] double score() const { return loop.score() * late.score() * (1 + pauses); }
};

/// Times the contenders in rounds, and drops the slower ones, until the budget is spent.
class Race {
 public:
  Race(const RaceRules& rules, const RunTrial& run_trial) : rules_(rules), run_trial_(run_trial) {}

  /// Runs the first round, for as many entrants as fit in a part of the budget. Returns how many
  /// that was.
  std::size_t admit(std::span<const Entrant> field) {
    for (const auto& [spec, ns] : field) {
      if (contenders_.size() >= fewest_finalists && spent_ns_ > 0.35 * rules_.budget_ns) break;
      time(contenders_.emplace_back(Contender{spec, {ns}}), Trial::Kind::loop);
    }
    note_ratios(&Contender::loop);
    ns_per_contender_ = spent_ns_ / static_cast<double>(contenders_.size());
    round_ = 1;
    return contenders_.size();
  }

  /// Drops the slowest, and times the rest once more. Returns false if the budget has no room for
  /// that.
  bool run_round() {
    const double affordable = (rules_.budget_ns - spent_ns_) / ns_per_contender_;
    // The slower half drops out, unless there is time for all to run several rounds more.
    const std::size_t kept =
        std::min(contenders_.size(),
                 std::max({contenders_.size() / 2, fewest_finalists,
                           static_cast<std::size_t>(std::clamp(affordable / 8, 0.0, 1e3))}));
    if (kept < 2 || static_cast<double>(kept) > affordable || round_ == most_rounds) return false;
    sort_rivals();
    contenders_.resize(kept);

    const double start_ns = spent_ns_;
    for (Contender& contender : contenders_) time(contender, Trial::Kind::loop);
    note_ratios(&Contender::loop);
    if (rules_.judges_late_arrivals && kept <= most_timed_late) {
      for (Contender& contender : contenders_) time(contender, Trial::Kind::late);
      note_ratios(&Contender::late);
    }
    ns_per_contender_ = (spent_ns_ - start_ns) / static_cast<double>(kept);
    ++round_;
    return true;
  }

  /// The best few, with the winner first. The barrier in use stays first unless it is clearly
  /// beaten.
  std::vector<const AlgorithmSpec*> finalists() {
    sort_rivals();
    // The fewer the rounds, the more of a lead may be noise.
    const double margin = rules_.least_lead + 0.4 / round_;
    if (contenders_.size() > 1 && contenders_[1].score() * margin < contenders_[0].score())
      std::swap(contenders_[0], contenders_[1]);
    std::vector<const AlgorithmSpec*> specs(std::min(contenders_.size(), fewest_finalists));
    for (std::size_t place = 0; place < specs.size(); ++place)
      specs[place] = contenders_[place].spec;
    return specs;
  }

 private:
  /// Runs one trial of the contender, sized to the length that the rules give a trial.
  void time(Contender& contender, Trial::Kind kind) {
    const bool late = kind == Trial::Kind::late;
    Trial trial{kind, 0, round_ % addresses, contender.loop.latest_ns};
    const double fitting = rules_.trial_ns() / (trial.expected_ns + (late ? trial.delay_ns() : 0));
    trial.barriers = static_cast<int>(std::clamp(fitting, late ? 8.0 : 4.0, late ? 64 : 65536.0));
    const TrialTime timed = run_trial_(*contender.spec, trial);
    (late ? contender.late : contender.loop).latest_ns = std::max(timed.barrier_ns, 0.1);
    if (!late)
      contender.loop_times.push_back({timed.barrier_ns * trial.barriers, timed.held_up_ns});
    spent_ns_ = timed.since_start_ns;
  }

  /// Ends a round: divides each contender's latest time by the round's best, and keeps the ratio.
  void note_ratios(TrialHistory Contender::* kind) {
    double best_ns = (contenders_.front().*kind).latest_ns;
    for (const Contender& contender : contenders_)
      best_ns = std::min(best_ns, (contender.*kind).latest_ns);
    for (Contender& contender : contenders_) {
      auto& [latest_ns, ratios] = contender.*kind;
      ratios.insert(std::ranges::upper_bound(ratios, latest_ns / best_ns), latest_ns / best_ns);
    }
  }

  /// Sorts all but the barrier in use by their scores.
  void sort_rivals() {
    // What holds up the barrier in use is taken for the node's noise.
    for (Contender& contender : contenders_) {
      const auto own = find_own_pauses(contender.loop_times, contenders_.front().loop_times);
      contender.pauses = own ? own->share : 0;
    }
    std::ranges::stable_sort(contenders_.begin() + 1, contenders_.end(), {}, &Contender::score);
  }

  const RaceRules& rules_;
  const RunTrial& run_trial_;
  /// The barrier in use stays the first.
  std::vector<Contender> contenders_;
  int round_ = 0;
  double spent_ns_ = 0;
  /// The time that the latest round spent on each contender.
  double ns_per_contender_ = 0;
};

}  // namespace

/// The least delay lets a waiter get past its first quick polls.
double Trial::delay_ns() const { return std::max(1600.0, delay_for(expected_ns)); }

/// A race of any length gets room for a few hundred trials.
double RaceRules::trial_ns() const { return std::clamp(budget_ns / 800, 6e3, 500e3); }

RaceResult race(std::span<const Entrant> field, const RaceRules& rules, const RunTrial& run_trial) {
  Race race(rules, run_trial);
  const std::size_t entered = race.admit(field);
  while (race.run_round()) continue;
  return {race.finalists(), entered};
}

}  // namespace barrier_bench::internal

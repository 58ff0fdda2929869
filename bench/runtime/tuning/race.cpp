#include "runtime/tuning/race.hpp"

#include <algorithm>

namespace barrier_bench::internal {
namespace {

constexpr int late_barriers = 24;

struct Runner {
  const AlgorithmSpec* spec;
  double latest_ns = 0;
  std::vector<double> sorted_ratios{};

  /// Of two, the better: a trial can be held up, but not sped up.
  [[nodiscard]] double score() const { return sorted_ratios[(sorted_ratios.size() - 1) / 2]; }
};

int barriers_for(const Rules& rules, double barrier_ns) {
  if (rules.kind == Trial::Kind::late) return late_barriers;
  return barrier_ns > 0 ? static_cast<int>(std::clamp(rules.trial_ns / barrier_ns, 4.0, 4096.0))
                        : 16;
}

}  // namespace

std::vector<Placing> Races::run(const std::vector<AlgorithmSpec>& candidates, const Rules& rules) {
  const double end_ns = spent_ns_ + rules.budget_ns;
  std::vector<Runner> runners;
  runners.reserve(candidates.size());
  for (const AlgorithmSpec& spec : candidates) {
    runners.push_back({&spec});
    entered_.try_emplace(spec.name(), false);
  }

  std::size_t running = runners.size();
  double previous_ns = 0;
  for (int turn = 0; turn < rules.turns && (turn == 0 || running > 1); ++turn) {
    std::size_t timed = 0;
    for (; timed < running && spent_ns_ <= end_ns; ++timed) {
      Runner& runner = runners[timed];
      const int barriers = barriers_for(rules, turn == 0 ? previous_ns : runner.latest_ns);
      const Timed trial = run_trial_(*runner.spec, {rules.kind, barriers, turn % addresses});
      previous_ns = runner.latest_ns = std::max(trial.barrier_ns, 0.1);
      spent_ns_ = trial.since_start_ns;
      entered_[runner.spec->name()] = true;
    }
    // A turn that not all have had counts only if it is all there is.
    if (turn == 0) runners.resize(running = timed);
    if (timed < running) break;

    const std::span field(runners.data(), running);
    const double best_ns = std::ranges::min_element(field, {}, &Runner::latest_ns)->latest_ns;
    for (Runner& runner : field) {
      const double ratio = runner.latest_ns / best_ns;
      runner.sorted_ratios.insert(std::ranges::upper_bound(runner.sorted_ratios, ratio), ratio);
    }
    std::ranges::sort(field, {},
                      [](const Runner& each) { return std::pair(each.score(), each.spec); });
    if (turn > 0) running = std::min(running, std::max(running / 2, rules.finalists));
  }

  std::vector<Placing> placings;
  placings.reserve(runners.size());
  for (const Runner& runner : runners) placings.push_back({*runner.spec, runner.score()});
  return placings;
}

Winner Races::declare(const AlgorithmSpec& winner, std::vector<AlgorithmSpec> rivals) const {
  Choice choice{winner.name()};
  for (const auto& [name, timed] : entered_)
    (timed ? choice.tried : choice.left_out).push_back(name);
  return {winner, choice, std::move(rivals)};
}

}  // namespace barrier_bench::internal

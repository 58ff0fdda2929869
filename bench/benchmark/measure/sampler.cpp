#include "benchmark/measure/sampler.hpp"

#include "benchmark/plan/pacing.hpp"

namespace barrier_bench::internal {

Sampler::Sampler(Director& director, Order::Kind kind, std::size_t subject)
    : director_(&director),
      planned_(kind == Order::Kind::time ? &director.log.plan.cases[subject] : nullptr),
      order_{.kind = kind, .subject = subject, .count = fewest_episodes},
      clock_read_ns_(time_to_read(director.clock)) {
  if (planned_ != nullptr) order_.delay_ns = delay_in(director.log.plan, *planned_, 0);
}

std::vector<RankTimes> Sampler::run(int round, std::int64_t most_growth) {
  order_.round = round;
  order_.start_age = start_in_round(oldest_start_, round);
  std::vector<RankTimes> ranks;
  for (Reply& reply : director_->give(order_)) ranks.push_back(std::move(reply.times));
  if (ranks.empty()) return ranks;

  const LoopTime& loop = slowest_loop(ranks);
  // The longest hold-up is kept out of the sum, since the job may have been suspended.
  held_up_ns_ += std::min(loop.held_up_ns, longest_held_up_ns_);
  longest_held_up_ns_ = std::max(loop.held_up_ns, longest_held_up_ns_);
  episodes_ += static_cast<double>(order_.count);
  // The next length follows the machine's speed, but not one sample that was slow all through.
  const bool shares_cpus = order_.team_set_in(director_->log.plan).oversubscribed;
  const double pace_ns =
      (shares_cpus ? loop.whole_ns() : loop.quiet_ns) / static_cast<double>(order_.count);
  const double usual_ns = std::min(pace_ns, std::exchange(latest_pace_ns_, pace_ns));
  const Pace pace{usual_ns, noise().usual_slowdown(), held_up_ns_ / episodes_};
  order_.count = std::min(episodes_per_sample(director_->log.plan, planned_, pace),
                          most_growth * order_.count);
  order_.per_stretch = per_stretch(usual_ns);
  return ranks;
}

const NoiseLog& Sampler::noise() const {
  return director_->log.team_sets[planned_ != nullptr ? planned_->team_set : order_.subject].noise;
}

std::int64_t Sampler::per_stretch(double episode_ns) const {
  // A rank may leave one episode early and the next late, which is no hold-up. That evens out over
  // a few, so a slow barrier gets that many if the noise leaves room for them.
  constexpr std::int64_t few = 4;
  std::int64_t episodes = std::min(few, order_.count / few);
  while (episodes > 1 && noise().chance_to_escape(static_cast<double>(episodes) * episode_ns) < 0.5)
    --episodes;
  return std::max(episodes, iterations_per_stretch(episode_ns, clock_read_ns_));
}

void Sampler::calibrate() {
  const Plan& plan = director_->log.plan;
  const double fewest = 2 * episodes_to_escape(noise().usual_slowdown());
  barrier_ns_ = HUGE_VAL;
  held_up_ns_ = episodes_ = 0;
  for (std::int64_t episodes = 0; order_.count > 2 * episodes || episodes_ < fewest;) {
    episodes = order_.count;
    std::vector<RankTimes> ranks = run(0, /*most_growth=*/20);
    if (ranks.empty()) return;
    if (planned_ == nullptr) continue;
    CaseLog trial;
    barrier_ns_ = std::min(barrier_ns_,
                           trial.add_sample(plan, *planned_, episodes, std::move(ranks)).quiet_ns);
    oldest_start_ = oldest_start(plan, *planned_, barrier_ns_);
  }
}

void Sampler::fit_delay(double baseline_ns) {
  // A barrier that sleeps takes longer after a longer delay, and that might go on for ever.
  constexpr int most_steps = 3;
  for (int step = 0; step < most_steps; ++step) {
    const std::int64_t delay_ns =
        delay_in(director_->log.plan, *planned_, std::max(barrier_ns_, baseline_ns));
    if (delay_ns <= order_.delay_ns) break;
    order_.delay_ns = delay_ns;
    order_.count = fewest_episodes;
    latest_pace_ns_ = HUGE_VAL;
    calibrate();
  }
  if (!planned_->pattern.kind->delay_key.empty())
    director_->log.cases[order_.subject].delay_ns = order_.delay_ns;
}

void Sampler::take_sample(int round) {
  const std::int64_t episodes = order_.count;
  std::vector<RankTimes> ranks = run(round, /*most_growth=*/2);
  if (ranks.empty()) return;
  if (planned_ != nullptr) {
    director_->log.add_sample(order_.subject, episodes, std::move(ranks));
  } else {
    director_->log.add_core_to_core(order_.subject, episodes, ranks);
  }
}

}  // namespace barrier_bench::internal

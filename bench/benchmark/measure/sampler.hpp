// Takes the samples of one case or core-to-core latency, and keeps them at the right length.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

class Sampler {
 public:
  /// `kind` is `time` or `core_to_core`. `director` must outlive it.
  Sampler(Director& director, Order::Kind kind, std::size_t subject);

  /// Takes samples and throws them away, until their length has settled.
  void calibrate();
  /// Lengthens a default delay, if that is too short for this barrier or for a baseline that takes
  /// `baseline_ns`.
  void fit_delay(double baseline_ns);
  /// Takes a sample and adds it to the log, unless the case can no longer start.
  void take_sample(int round);

  /// The order for its next sample.
  [[nodiscard]] const Order& order() const { return order_; }
  /// False for a core-to-core latency, and for a case that could not start.
  [[nodiscard]] bool runs_a_case() const {
    return planned_ != nullptr && director_->log.cases[order_.subject].runnable;
  }
  /// The case's time, going by its calibration.
  [[nodiscard]] double barrier_ns() const { return barrier_ns_; }

 private:
  /// Gives the order, and fits the next to what came of it. Empty if the case cannot start.
  std::vector<RankTimes> run(int round, std::int64_t most_growth);
  [[nodiscard]] const NoiseLog& noise() const;
  /// How many episodes to run between two reads of the clock.
  [[nodiscard]] std::int64_t per_stretch(double episode_ns) const;

  Director* director_;
  const Case* planned_;
  Order order_;
  double clock_read_ns_;
  double barrier_ns_ = 0;
  std::int64_t oldest_start_ = 0;
  double latest_pace_ns_ = HUGE_VAL;
  double longest_held_up_ns_ = 0;
  /// Sums over its samples.
  double held_up_ns_ = 0;
  double episodes_ = 0;
};

}  // namespace barrier_bench::internal

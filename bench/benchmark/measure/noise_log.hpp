// What the probes have found of a team set's noise. In a probe no barrier runs: all ranks read the
// clock again and again, and a gap in any rank's readings would have held its whole team up.
#pragma once

#include "benchmark/plan/pattern.hpp"
#include "benchmark/plan/team_set.hpp"

namespace barrier_bench::internal {

struct NoiseLog {
  /// For each probe, the times of the team that was held up most.
  std::vector<LoopTime> probes;
  /// The sum of the probes, and how many separate hold-ups it has.
  LoopTime total;
  std::int64_t hold_ups = 0;
  /// By member of the team set, the sum of its own gaps.
  std::vector<double> gaps_ns;

  /// A rank's readings are the start and the end of its probe, and then of each gap.
  void add_probe(const TeamSet& team_set, const std::vector<RankTimes>& ranks);

  /// The share of the time that noise took, or nothing without a probe.
  [[nodiscard]] std::optional<double> share() const;
  /// The member with the most gaps, and their share of its time. Needs a probe.
  [[nodiscard]] std::pair<int, double> noisiest_member() const;
  /// How many times as long the noise makes a loop, going by the median probe.
  [[nodiscard]] double usual_slowdown() const;
  [[nodiscard]] double mean_hold_up_ns() const;
  /// The chance that a stretch of `timed_ns` goes by undisturbed, after the delay of a late rank.
  /// It is zero if hold-ups are too short to show in one.
  [[nodiscard]] double chance_to_escape(double timed_ns, double delay_ns = 0) const;
};

}  // namespace barrier_bench::internal

#include "benchmark/measure/noise_log.hpp"

#include <cmath>
#include <span>

#include "support/statistics.hpp"

namespace barrier_bench::internal {
namespace {

/// One probe for noise, taken over all the members of a team.
struct TeamProbe {
  LoopTime time;
  std::int64_t hold_ups = 0;
};

/// Joins the gaps of a team's ranks. Gaps that overlap hold a barrier up only once.
TeamProbe join_gaps(std::span<const RankTimes> ranks, bool shares_a_clock) {
  std::vector<std::pair<std::int64_t, std::int64_t>> gaps;
  std::int64_t first = INT64_MAX;
  std::int64_t last = INT64_MIN;
  for (const RankTimes& rank : ranks) {
    const std::vector<std::int64_t>& readings = rank.readings;
    const std::int64_t origin = shares_a_clock ? 0 : readings[0];
    first = std::min(first, readings[0] - origin);
    last = std::max(last, readings[1] - origin);
    for (std::size_t start = 2; start < readings.size(); start += 2)
      gaps.emplace_back(readings[start] - origin, readings[start + 1] - origin);
  }
  std::ranges::sort(gaps);
  TeamProbe probe;
  std::int64_t held_until = INT64_MIN;
  for (const auto& [start, end] : gaps) {
    if (start > held_until) ++probe.hold_ups;
    if (end <= held_until) continue;
    probe.time.held_up_ns += static_cast<double>(end - std::max(start, held_until));
    held_until = end;
  }
  probe.time.quiet_ns = static_cast<double>(last - first) - probe.time.held_up_ns;
  return probe;
}

}  // namespace

void NoiseLog::add_probe(const TeamSet& team_set, const std::vector<RankTimes>& ranks) {
  std::vector<TeamProbe> by_team;
  by_team.reserve(team_set.teams.size());
  for (const Seating& team : team_set.teams) {
    by_team.push_back(join_gaps(std::span(ranks).subspan(by_team.size() * team.size(), team.size()),
                                team.nodes == 1));
  }
  const TeamProbe worst =
      std::ranges::max(by_team, {}, [](const TeamProbe& each) { return each.time.held_up_ns; });
  probes.push_back(worst.time);
  total = {total.quiet_ns + worst.time.quiet_ns, total.held_up_ns + worst.time.held_up_ns};
  hold_ups += worst.hold_ups;

  gaps_ns.resize(ranks.size());
  for (std::size_t member = 0; member < ranks.size(); ++member)
    gaps_ns[member] += join_gaps({&ranks[member], 1}, /*shares_a_clock=*/true).time.held_up_ns;
}

std::optional<double> NoiseLog::share() const {
  if (probes.empty()) return std::nullopt;
  return total.held_up_ns / total.whole_ns();
}

std::pair<int, double> NoiseLog::noisiest_member() const {
  const auto most = std::ranges::max_element(gaps_ns);
  return {most - gaps_ns.begin(), *most / total.whole_ns()};
}

double NoiseLog::usual_slowdown() const {
  std::vector<double> slowdowns(probes.size());
  std::ranges::transform(probes, slowdowns.begin(), [](const LoopTime& probe) {
    return probe.whole_ns() / std::max(probe.quiet_ns, 1.0);
  });
  return median_of(std::move(slowdowns)).value_or(1);
}

double NoiseLog::mean_hold_up_ns() const {
  return hold_ups == 0 ? least_hold_up_ns : total.held_up_ns / static_cast<double>(hold_ups);
}

double NoiseLog::chance_to_escape(double timed_ns, double delay_ns) const {
  constexpr double harmless_share = 0.05;
  const double noise = share().value_or(0);
  if (noise < harmless_share) return 1;
  // A hold-up shows only in a stretch that it makes half as long again.
  if (mean_hold_up_ns() < timed_ns / 2) return 0;
  const auto none_in = [&](double ns) {
    return std::exp(-ns * static_cast<double>(hold_ups) / std::max(total.quiet_ns, 1.0));
  };
  // The end of a hold-up that began in the delay is often too short to show in a slow barrier.
  if (delay_ns > mean_hold_up_ns() / 2 && none_in(timed_ns) < 0.8) return 0;
  // After a long delay, it is enough that no hold-up is under way.
  return none_in(std::max<double>(timed_ns, least_hold_up_ns)) *
         std::max(none_in(delay_ns), 1 - noise);
}

}  // namespace barrier_bench::internal

#include "runtime/timing/own_pauses.hpp"

#include <cmath>

namespace barrier_bench::internal {
namespace {

/// How much some loops were held up.
struct HoldUpRate {
  double quiet_ns = 0;
  /// The loops' hold-ups, divided by their quiet time.
  double rate = 0;
  /// The variance that the hold-ups gain with each nanosecond of quiet time.
  double scatter = 0;
};

/// Scales down any loop that was far longer than most, so that one cap on hold-ups suits all.
std::vector<LoopTime> of_like_length(std::span<const LoopTime> loops) {
  std::vector<LoopTime> scaled(loops.begin(), loops.end());
  std::ranges::sort(scaled, {}, &LoopTime::quiet_ns);
  const double longest_ns = 2 * scaled[scaled.size() / 2].quiet_ns;
  for (LoopTime& loop : scaled) {
    if (loop.quiet_ns > longest_ns)
      loop = {longest_ns, loop.held_up_ns * longest_ns / loop.quiet_ns};
  }
  return scaled;
}

/// Sums up the hold-ups of `loops`, of which none counts for more than `cap_ns`.
HoldUpRate rate_of(std::span<const LoopTime> loops, double cap_ns) {
  HoldUpRate found;
  double held_up_ns = 0;
  for (const LoopTime& loop : loops) {
    held_up_ns += std::min(loop.held_up_ns, cap_ns);
    found.quiet_ns += loop.quiet_ns;
  }
  found.quiet_ns = std::max(found.quiet_ns, 1.0);
  found.rate = held_up_ns / found.quiet_ns;
  for (const LoopTime& loop : loops) {
    const double deviation_ns = std::min(loop.held_up_ns, cap_ns) - found.rate * loop.quiet_ns;
    found.scatter += deviation_ns * deviation_ns / found.quiet_ns;
  }
  return found;
}

/// The length up to which a hold-up counts. Any machine has a long hiccup now and then. So this is
/// a length that enough of `loops` have reached to rule out hiccups which struck those and none of
/// the `others`.
double recurring_hold_up_ns(std::span<const LoopTime> loops, std::size_t others) {
  constexpr double risk = 0.01;
  constexpr double fewest = 3;
  const auto own = static_cast<double>(loops.size());
  const double needed = std::log(risk) / std::log(own / (own + static_cast<double>(others)));
  const double count = std::min(std::ceil(std::max(needed, fewest)), std::ceil(own / 2));
  std::vector<LoopTime> sorted(loops.begin(), loops.end());
  std::ranges::sort(sorted, std::greater(), &LoopTime::held_up_ns);
  return sorted[static_cast<std::size_t>(count) - 1].held_up_ns;
}

}  // namespace

std::optional<OwnPauses> find_own_pauses(std::span<const LoopTime> loops,
                                         std::span<const LoopTime> noise_alone) {
  // A big run asks this of hundreds of cases, and chance should fool it for none of them.
  constexpr double least_standard_errors = 3.5;
  // An interruption costs a barrier a little more than its length, since caches have cooled.
  constexpr double aftermath = 0.05;
  constexpr std::size_t fewest_to_show_scatter = 6;
  if (loops.empty() || noise_alone.size() < fewest_to_show_scatter) return std::nullopt;
  const std::vector<LoopTime> own_loops = of_like_length(loops);
  const double cap_ns = recurring_hold_up_ns(own_loops, noise_alone.size());
  const HoldUpRate own = rate_of(own_loops, cap_ns);
  const HoldUpRate noise = rate_of(of_like_length(noise_alone), cap_ns);
  const double excess = own.rate - noise.rate;

  // Were the excess due to chance, there would be more hold-ups of the noise's own length.
  const double length_ns =
      std::max<double>(noise.rate > 0 ? noise.scatter / noise.rate : 0, least_hold_up_ns);
  const double by_chance = length_ns * (own.rate + noise.rate) / 2;
  const auto error = [&](double scatter) {
    return std::sqrt(scatter / own.quiet_ns + by_chance / noise.quiet_ns);
  };
  if (excess <= aftermath * noise.rate + least_standard_errors * error(by_chance))
    return std::nullopt;
  return OwnPauses{excess, std::min(1.96 * error(own.scatter), excess)};
}

}  // namespace barrier_bench::internal

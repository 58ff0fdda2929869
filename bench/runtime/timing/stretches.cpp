#include "runtime/timing/stretches.hpp"

#include <cmath>

namespace barrier_bench::internal {

std::int64_t iterations_per_stretch(double iteration_ns, double clock_read_ns) {
  constexpr double least_reads_per_stretch = 500;
  const double stretch_ns =
      std::max<double>(least_hold_up_ns, least_reads_per_stretch * clock_read_ns);
  return std::max(std::llround(stretch_ns / std::max(iteration_ns, 0.1)), 1LL);
}

std::vector<bool> Stretches::held_up() const {
  std::vector<double> paces(stretches_.size());
  std::ranges::transform(stretches_, paces.begin(), [](const Stretch& stretch) {
    return stretch.ns / static_cast<double>(stretch.iterations);
  });
  // The pace is taken from the fastest eighth, since a slow barrier may escape no more often.
  const auto fast = paces.begin() + (std::ssize(paces) - 1) / 8;
  std::ranges::nth_element(paces, fast);

  std::vector<bool> held(stretches_.size());
  for (std::size_t index = 0; index < held.size(); ++index) {
    const auto [ns, iterations] = stretches_[index];
    const double usual_ns = *fast * static_cast<double>(iterations);
    held[index] = ns > usual_ns + std::max<double>(least_hold_up_ns, usual_ns / 2);
  }
  return held;
}

LoopTime Stretches::total() const {
  const std::vector<bool> held = held_up();
  Stretch all{};
  Stretch quiet{};
  for (std::size_t index = 0; index < held.size(); ++index) {
    const auto [ns, iterations] = stretches_[index];
    all = {all.ns + ns, all.iterations + iterations};
    if (!held[index]) quiet = {quiet.ns + ns, quiet.iterations + iterations};
  }
  if (quiet.iterations == all.iterations) return {all.ns};
  const double quiet_ns =
      quiet.ns * static_cast<double>(all.iterations) / static_cast<double>(quiet.iterations);
  return {quiet_ns, all.ns - quiet_ns};
}

}  // namespace barrier_bench::internal

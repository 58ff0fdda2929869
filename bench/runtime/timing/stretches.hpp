// Times a loop so that the node's noise can be left out. A barrier waits for its slowest rank, so
// on a big node some core is interrupted in nearly every millisecond. A loop is therefore timed in
// stretches that are short enough for most to escape, and the few that were held up are set apart.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal {

/// A shorter interruption, such as a timer tick, stays in the times. A stretch lasts about as long.
inline constexpr std::int64_t least_hold_up_ns = 20'000;

/// The time that a loop took, in two parts.
struct LoopTime {
  /// What all iterations would take at the pace of those that were not held up.
  double quiet_ns = 0;
  /// The rest, which went to the node's noise or to pauses of the loop's own.
  double held_up_ns = 0;

  [[nodiscard]] double whole_ns() const { return quiet_ns + held_up_ns; }
};

/// How many iterations make a stretch. On a slow clock it is longer, so that reading costs little.
std::int64_t iterations_per_stretch(double iteration_ns, double clock_read_ns = 0);

/// The times of one loop's stretches.
class Stretches {
 public:
  void add(double ns, std::int64_t iterations = 1) { stretches_.push_back({ns, iterations}); }

  /// Runs `body` `count` times, and adds stretches of `per_stretch` iterations.
  template <class Body>
  void time(Clock clock, std::int64_t count, std::int64_t per_stretch, Body& body) {
    const std::int64_t stretches = std::clamp<std::int64_t>(count / per_stretch, 1, most_stretches);
    stretches_.reserve(stretches_.size() + stretches);
    std::int64_t start = clock();
    for (std::int64_t stretch = 0; stretch < stretches; ++stretch) {
      const std::int64_t iterations = (count + stretch) / stretches;
      for (std::int64_t left = iterations; left > 0; --left) body();
      const std::int64_t end = clock();
      add(static_cast<double>(end - start), iterations);
      start = end;
    }
  }

  /// For each stretch, whether it took far longer than the fast ones did.
  [[nodiscard]] std::vector<bool> held_up() const;
  [[nodiscard]] LoopTime total() const;

 private:
  static constexpr std::int64_t most_stretches = 1 << 20;

  struct Stretch {
    double ns;
    std::int64_t iterations;
  };

  std::vector<Stretch> stretches_;
};

}  // namespace barrier_bench::internal

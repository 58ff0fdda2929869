// What timed loops are made of.
#pragma once

#include <functional>

#include "benchmark/plan/pattern.hpp"

namespace barrier_bench::internal {

/// The warm-up also brings the ranks into step, so that all start their clocks together.
template <class Body>
double time_batch(Clock clock, std::int64_t count, Body body) {
  for (std::int64_t left = count / 8 + 1; left > 0; --left) body();
  const std::int64_t start = clock();
  for (std::int64_t left = count; left > 0; --left) body();
  return ns_since(start, clock);
}

/// Passes the time without leaving the CPU, unless another rank needs it.
void delay(Clock clock, std::int64_t nanoseconds, bool yield);

/// Of compute().
double measure_steps_per_ns();

/// Enters each episode `delay_ns(episode)` late. The readings are each entry and exit in turn.
RankTimes time_each_call(Barrier& barrier, const Batch& batch,
                         const std::function<std::int64_t(std::int64_t)>& delay_ns);

/// One episode, from such readings of ranks that share a clock.
struct Passage {
  std::size_t last_member = 0;
  std::int64_t entry_before_last = INT64_MIN;
  std::int64_t last_entry = INT64_MIN;
  std::int64_t first_exit = INT64_MAX;
  std::int64_t last_exit = INT64_MIN;
};

Passage passage_of(const std::vector<RankTimes>& ranks, std::int64_t episode);

/// A pattern whose `run` gives such readings. Its time is from the last entry to the last exit.
PatternKind timed_from_last_arrival(std::string name, const PatternParameter& delay,
                                    RankTimes (*run)(Barrier&, const Batch&));

}  // namespace barrier_bench::internal

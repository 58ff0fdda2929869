// What timed loops are made of.
#pragma once

#include <functional>

#include "benchmark/plan/pacing.hpp"

namespace barrier_bench::internal {

/// Warms up, and then adds `count` runs of `body` to `stretches`.
template <class Body>
void time_into(Stretches& stretches, Clock clock, std::int64_t count, std::int64_t per_stretch,
               Body body) {
  for (std::int64_t left = warm_up_for(count); left > 0; --left) body();
  stretches.time(clock, count, per_stretch, body);
}

/// Warms up, and then times `body` once for each of the batch's episodes.
template <class Body>
LoopTime time_batch(const Batch& batch, Body body) {
  Stretches stretches;
  time_into(stretches, batch.clock, batch.episodes, batch.per_stretch, body);
  return stretches.total();
}

/// Passes the time without leaving the CPU, unless another rank needs it.
void delay(Clock clock, std::int64_t nanoseconds, bool yield);

/// How many steps of compute() this CPU takes per nanosecond.
double measure_steps_per_ns();

/// Enters each episode `delay_ns(episode)` late. The readings are each entry and exit in turn.
RankTimes time_each_call(Barrier& barrier, const Batch& batch,
                         const std::function<std::int64_t(std::int64_t)>& delay_ns);

/// The entries and exits of one episode, from the readings of ranks that share a clock.
struct EpisodeTimes {
  std::size_t last_member = 0;
  std::int64_t entry_before_last = INT64_MIN;
  std::int64_t last_entry = INT64_MIN;
  std::int64_t first_exit = INT64_MAX;
  std::int64_t last_exit = INT64_MIN;
};

/// Picks one episode out of the readings that time_each_call() gave on each rank.
EpisodeTimes times_of_episode(const std::vector<RankTimes>& ranks, std::int64_t episode);

/// Makes a pattern whose `run` gives the readings of time_each_call(). Its time is from the last
/// entry to the last exit.
PatternKind timed_from_last_arrival(std::string name, const PatternParameter& delay,
                                    RankTimes (*run)(Barrier&, const Batch&));

}  // namespace barrier_bench::internal

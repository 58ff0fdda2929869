// The timed loops.
#pragma once

#include <functional>

#include "barrier_bench/barrier.hpp"
#include "measure/order.hpp"
#include "measure/pattern.hpp"

namespace barrier_bench {

/// The computation and the walk through memory of the `work` pattern. It is a count of steps and
/// not a wait for the clock, so that a barrier which slows it down is seen to.
class Work {
 public:
  /// Steps of computation per nanosecond.
  static double calibrate();

  explicit Work(double steps_per_ns) : steps_per_ns_(steps_per_ns) {}

  void prepare(const Pattern& pattern);
  void run();

 private:
  double steps_per_ns_;
  std::int64_t steps_ = 0;
  std::size_t bytes_ = 0;
  std::vector<unsigned char> memory_;
  std::uint64_t state_ = 1;
};

struct Seat {
  int rank;
  int ranks;
  bool oversubscribed;
  std::uint32_t seed;
};

/// Passes the time without leaving the CPU, unless another rank needs it.
void delay(std::int64_t nanoseconds, bool yield);

/// One sample: a warm-up, then `order.count` barriers.
Reply time_barrier(Barrier& barrier, const Pattern& pattern, const Order& order, const Seat& seat,
                   Work& work);

/// The time of `count` iterations, taken in parts. Parts of over three times the median are left
/// out: another process took the CPU there, which must not pass for a slower machine.
double undisturbed_ns(std::int64_t count, const std::function<double(std::int64_t)>& time_part);

/// Rank 0 and one other rank pass the cache line at `line` back and forth `round_trips` times.
Reply time_hand_over(MPI_Comm world, int partner, std::byte* line, std::int64_t round_trips);

}  // namespace barrier_bench

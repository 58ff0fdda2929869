// What the drop-in tells the user, on standard error.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/execute/prepared_barrier.hpp"

namespace barrier_bench::internal::drop_in {

/// Whether this is the one rank that prints for the job.
bool is_reporting_rank();
/// Prints a line of the drop-in's on standard error.
void say(const std::string& line);
/// Only the first warning of a process is shown.
void warn(const std::string& reason);

/// One barrier, chosen in one way, for communicators of one size.
struct BarrierUse {
  std::string name;
  int ranks;
  int nodes;
  Choice::Source source;

  auto operator<=>(const BarrierUse&) const = default;
};

struct UseCounts {
  std::atomic<std::uint64_t> barriers = 0;
  std::atomic<int> communicators = 0;
  std::atomic<std::int64_t> setup_ns = 0;
};

/// The counts of one use, which last as long as the process. With BARRIER_BENCH_VERBOSE, each use
/// gets a line when the process ends.
UseCounts& counts_of(const BarrierUse& use);
/// The counts of the barriers that were left to the library.
UseCounts& counts_of_library();

}  // namespace barrier_bench::internal::drop_in

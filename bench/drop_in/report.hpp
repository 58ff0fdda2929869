// What the drop-in tells the user, on standard error.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/execute/prepared_barrier.hpp"

namespace barrier_bench::internal::drop_in {

/// Whether this is the rank that speaks for the job.
bool speaks();
void say(const std::string& line);
/// Only the first warning of a process is shown.
void warn(const std::string& reason);

/// One barrier, chosen in one way, for communicators of one size.
struct Served {
  std::string name;
  int ranks;
  int nodes;
  Choice::Source source;

  auto operator<=>(const Served&) const = default;
};

struct Service {
  std::atomic<std::uint64_t> barriers = 0;
  std::atomic<int> communicators = 0;
  std::atomic<std::int64_t> setup_ns = 0;
};

/// Lasts as long as the process. With BARRIER_BENCH_VERBOSE, each gets a line when that ends.
Service& service_of(const Served& served);
/// The same for the barriers that were left to the library.
Service& service_of_library();

}  // namespace barrier_bench::internal::drop_in

// For somebody else's barrier among threads. One rank runs it on the CPUs of all.
#pragma once

#include <functional>
#include <string>

#include "barrier_bench/barrier.hpp"
#include "barrier_bench/participant.hpp"

namespace barrier_bench {

/// What thread number `thread` does with the barrier. It throws nothing.
using ThreadBody = std::function<void(int thread, Barrier& barrier)>;

struct ThreadsAlgorithm {
  std::string name{};
  std::string summary{};
  /// Runs `body` on `count` threads, or throws Error. The caller may be one of them. Afterwards no
  /// thread may go on using a CPU.
  std::function<void(int count, const ThreadBody& body)> run{};
  /// Names what implements the barrier, and how that waits. Called after a run.
  std::function<std::string()> runtime{};
  /// Why this build cannot run it, if so.
  std::string unavailable{};
};

/// Define one at namespace scope to add it to the catalogue.
struct RegisterThreads {
  explicit RegisterThreads(ThreadsAlgorithm algorithm, PluginInterface built_for = {});
};

}  // namespace barrier_bench

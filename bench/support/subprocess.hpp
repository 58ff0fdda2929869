// Running another program to its end.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench::internal {

struct Ended {
  /// Nothing if a signal ended it, or it had to be killed.
  std::optional<int> status;
  std::string output;
};

/// Returns what it wrote to either stream. `variables` add to this process's own. Throws Error if
/// it cannot be started.
Ended run_program(const std::vector<std::string>& words, std::chrono::milliseconds limit,
                  const std::map<std::string, std::string>& variables = {});

/// Reads the pipe `output` of the child `process` to its end and closes it, or kills the child once
/// `limit` has passed.
Ended await_process(int process, int output, std::chrono::milliseconds limit);

}  // namespace barrier_bench::internal

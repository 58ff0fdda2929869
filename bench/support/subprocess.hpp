// Running another program to its end.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench::internal {

struct ProgramEnd {
  /// The exit status, or nothing if a signal ended the program or it had to be killed.
  std::optional<int> status;
  std::string output;
};

/// Runs `words`, for at most `limit`, and collects both of its streams. `variables` add to this
/// process's own. Throws Error if it cannot be started.
ProgramEnd run_program(const std::vector<std::string>& words, std::chrono::milliseconds limit,
                       const std::map<std::string, std::string>& variables = {});

/// Reads the pipe `output` of the child `process` to its end and closes it, or kills the child once
/// `limit` has passed.
ProgramEnd await_process(int process, int output, std::chrono::milliseconds limit);

}  // namespace barrier_bench::internal

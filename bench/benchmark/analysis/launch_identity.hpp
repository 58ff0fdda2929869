// What a launch ran. Only launches that agree in all of it are pooled, or resumed as one sweep.
#pragma once

#include <map>

#include "benchmark/plugins/loaded_files.hpp"

namespace barrier_bench::internal {

struct LaunchIdentity {
  std::vector<LoadedFile> files;
  /// The options that change a case's figures but not its name. The count of rounds is not among
  /// them, since it changes only how precise the figures are.
  std::map<std::string, std::string> options;
  std::map<std::string, std::string> variables;
  std::string cpu;
  std::string topology;
};

/// This process's variables that affect timing, but for secrets and those of a batch job.
std::map<std::string, std::string> timing_variables();

/// Replaces a value that names a file by a hash of its content, and drops one that names a folder.
/// A path itself belongs to a job or a machine.
std::map<std::string, std::string> without_paths(std::map<std::string, std::string> variables);

}  // namespace barrier_bench::internal

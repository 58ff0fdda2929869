// A plug-in that is given as its source is built once, and kept in the user's cache folder.
#pragma once

#include "benchmark/plugins/toolchain.hpp"

namespace barrier_bench::internal {

struct BuiltSource {
  std::filesystem::path library;
  /// The source, and the headers that it includes but for the system's.
  std::vector<std::filesystem::path> inputs;
};

/// Builds `source`, unless it was built from the same inputs before. Any number of processes may do
/// so at once. Throws an Error that holds the compiler's own words.
BuiltSource build_source(const std::filesystem::path& source, Purpose purpose);

}  // namespace barrier_bench::internal

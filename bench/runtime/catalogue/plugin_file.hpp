#pragma once

#include <string>

namespace barrier_bench::internal {

/// Registers the algorithms in it. Throws an Error that names the file.
void load_plugin(const std::string& file);

}  // namespace barrier_bench::internal

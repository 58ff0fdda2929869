#pragma once

#include <filesystem>
#include <string>

namespace barrier_bench::internal {

/// Whether the file's extension is that of C++ source.
bool is_source(const std::filesystem::path& file);

/// Registers the algorithms in the shared library `file`, which may have been built from `source`.
/// Throws an Error that names what the user gave.
void load_plugin(const std::string& file, const std::string& source = {});

}  // namespace barrier_bench::internal

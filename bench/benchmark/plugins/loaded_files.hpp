// The code that this process runs, file by file.
#pragma once

#include "benchmark/plugins/source.hpp"

namespace barrier_bench::internal {

struct Plugin {
  /// As --plugin names it.
  std::filesystem::path given;
  /// For a plug-in that was given built, that file, and no inputs.
  BuiltSource built;
};

struct LoadedFile {
  /// "program", "library" or "plug-in".
  std::string role;
  std::filesystem::path path;
  /// The linker's build id, or else a digest. For a source, the digest takes in its own headers.
  std::string id;
  /// Only a source has these.
  std::filesystem::path built{};
  std::vector<std::filesystem::path> headers{};
};

std::vector<LoadedFile> loaded_files(const std::vector<Plugin>& plugins);

}  // namespace barrier_bench::internal

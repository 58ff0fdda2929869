// The code that this process runs, file by file.
#pragma once

#include "benchmark/plugins/source.hpp"

namespace barrier_bench::internal {

struct Plugin {
  /// The file as --plugin names it.
  std::filesystem::path given;
  /// What was built from it. A plug-in that was given built has its own file here, and no inputs.
  BuiltSource built;
};

struct LoadedFile {
  /// "program", "library" or "plug-in".
  std::string role;
  std::filesystem::path path;
  /// The linker's build id, or else a digest. For a source, the digest takes in its own headers.
  std::string id;
  /// For a plug-in's source: the library that was built from it, and its own headers.
  std::filesystem::path built{};
  std::vector<std::filesystem::path> headers{};
};

std::vector<LoadedFile> loaded_files(const std::vector<Plugin>& plugins);

}  // namespace barrier_bench::internal

// The compiler and the MPI that this program was built with, and the files that it came with.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace barrier_bench::internal {

/// What a plug-in's source is built for.
enum class Purpose { running, model_checking };

struct Toolchain {
  /// The two commands, which lack only their input and output.
  std::vector<std::string> compile;
  std::vector<std::string> link;
  /// The libraries follow the input of `link`.
  std::vector<std::string> libraries;
  /// These variables tell an MPI wrapper which compiler to call.
  std::map<std::string, std::string> variables;
};

Toolchain toolchain_for(Purpose purpose);

/// The folder that has barrier_bench/, in a checkout or in an installation.
std::filesystem::path headers_folder();
/// The path of a helper program of `verify`, which may be missing.
std::filesystem::path helper_program(const std::string& name);

}  // namespace barrier_bench::internal

#pragma once

#include <map>
#include <string>

namespace barrier_bench::internal {

struct LibraryIdentity {
  /// "MPICH" or "Open MPI"; for any other, the first line of what it says of itself.
  std::string name;
  std::string version;
  std::string device;
  /// All that MPI_Get_library_version returns.
  std::string version_text;

  /// "MPICH 4.0.2 (ch4:ucx)".
  [[nodiscard]] std::string summary() const;
  /// Whether the version lies from `first` to `last`, each written as 100 * major + minor.
  [[nodiscard]] bool version_within(int first, int last) const;
};

/// What MPI_Get_library_version returns. It may be called before MPI_Init.
std::string library_version_text();

/// The bytes that must be free in /dev/shm for that library to start so many ranks on one host.
std::size_t shared_memory_for_mpi_init(const std::string& version_text, int ranks);

std::map<std::string, std::string> process_variables();

}  // namespace barrier_bench::internal

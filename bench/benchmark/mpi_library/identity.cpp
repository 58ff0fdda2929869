#include "benchmark/mpi_library/identity.hpp"

#include <mpi.h>
#include <unistd.h>

#include <array>

#include "support/text.hpp"

namespace barrier_bench::internal {

std::string LibraryIdentity::summary() const {
  return name + (version.empty() ? "" : " " + version) +
         (device.empty() ? "" : " (" + device + ")");
}

bool LibraryIdentity::version_within(int first, int last) const {
  const std::vector<std::string> parts = split(version, '.');
  if (parts.size() < 2) return false;
  const std::string minor = parts[1].substr(0, parts[1].find_first_not_of("0123456789"));
  const std::int64_t number =
      100 * to_integer(parts[0]).value_or(0) + to_integer(minor).value_or(0);
  return number >= first && number <= last;
}

std::string library_version_text() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> letters{};
  int length = 0;
  MPI_Get_library_version(letters.data(), &length);
  return letters.data();
}

std::size_t shared_memory_for_mpi_init(const std::string& version_text, int ranks) {
  // Open MPI and libfabric ask for 16 MiB and a margin, but touch little of it. Without it the
  // first gives up shared memory, and MPICH 5 crashes. UCX fills 4.3 MB for each rank.
  constexpr std::size_t sparse_segment = 18'000'000;
  const auto count = static_cast<std::size_t>(ranks);
  if (version_text.starts_with("Open MPI")) return sparse_segment + count * 1'000'000;
  if (version_text.find("ch4:ucx\n") != std::string::npos) return count * 4'500'000;
  return sparse_segment + count * 5'500'000;
}

std::map<std::string, std::string> process_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace barrier_bench::internal

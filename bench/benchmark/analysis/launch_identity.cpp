#include "benchmark/analysis/launch_identity.hpp"

#include "benchmark/mpi_library/identity.hpp"
#include "build_info.hpp"
#include "support/files.hpp"
#include "support/regex.hpp"

namespace barrier_bench::internal {

/// The rules are those of scripts/barrier_tools/sweep/variables.txt.
std::map<std::string, std::string> timing_variables() {
  const Regex affects_timing(build_info::variables_affecting_timing, /*ignores_case=*/true);
  const Regex of_the_job(build_info::variables_of_the_job, /*ignores_case=*/true);
  const Regex secret(build_info::secret_variables, /*ignores_case=*/true);
  std::map<std::string, std::string> variables = process_variables();
  std::erase_if(variables, [&](const auto& variable) {
    const std::string text = variable.first + "=" + variable.second;
    return !affects_timing.is_found_in(text) || of_the_job.is_found_in(text) ||
           secret.is_found_in(text);
  });
  return variables;
}

std::map<std::string, std::string> without_paths(std::map<std::string, std::string> variables) {
  for (auto& [name, value] : variables) {
    std::error_code missing;
    const bool may_be_path = value.find_first_of("./") != std::string::npos;
    if (may_be_path && std::filesystem::is_regular_file(value, missing))
      value = "file " + digest_of(bytes_of(value));
  }
  std::erase_if(variables, [](const auto& variable) { return variable.second.starts_with('/'); });
  return variables;
}

}  // namespace barrier_bench::internal

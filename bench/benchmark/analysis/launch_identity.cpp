#include "benchmark/analysis/launch_identity.hpp"

#include <regex.h>

#include "benchmark/mpi_library/identity.hpp"
#include "build_info.hpp"
#include "support/files.hpp"

namespace barrier_bench::internal {
namespace {

/// One of the rules in scripts/barrier_tools/variables.txt.
class VariableRule {
 public:
  explicit VariableRule(const char* expression) {
    regcomp(&compiled_, expression, REG_EXTENDED | REG_ICASE | REG_NOSUB);
  }
  VariableRule(const VariableRule&) = delete;
  VariableRule& operator=(const VariableRule&) = delete;
  ~VariableRule() { regfree(&compiled_); }

  [[nodiscard]] bool holds_for(const std::string& assignment) const {
    return regexec(&compiled_, assignment.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace

std::map<std::string, std::string> timing_variables() {
  const VariableRule affects_timing(build_info::variables_affecting_timing);
  const VariableRule of_the_job(build_info::variables_of_the_job);
  const VariableRule secret(build_info::secret_variables);
  std::map<std::string, std::string> variables = process_variables();
  std::erase_if(variables, [&](const auto& variable) {
    const std::string text = variable.first + "=" + variable.second;
    return !affects_timing.holds_for(text) || of_the_job.holds_for(text) || secret.holds_for(text);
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

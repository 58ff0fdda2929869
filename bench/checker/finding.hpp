// What a check has found. A check that may crash or hang runs in a helper program, whose last line
// of output is its finding.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace barrier_bench::internal {

/// The result of one of `verify`'s checks on one barrier.
struct Finding {
  enum class Result { passed, failed, not_checked };
  static constexpr std::array<std::string_view, 3> result_names{"passed", "failed", "not checked"};

  Result result;
  /// What the result rests on, what went wrong, or why the check did not run.
  std::string detail;

  [[nodiscard]] std::string_view result_name() const {
    return result_names.at(static_cast<std::size_t>(result));
  }
};

}  // namespace barrier_bench::internal

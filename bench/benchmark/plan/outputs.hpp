// Where a run's results go, and in what form.
#pragma once

#include <map>
#include <string>

namespace barrier_bench::internal {

/// The name of the format that a terminal gets. Any other has that of its files' extension.
inline constexpr const char* console_format = "console";

struct Output {
  std::string path;
  /// The format is empty if the path's extension tells it.
  std::string format{};

  bool operator==(const Output&) const = default;
};

/// What the user wants of Google Benchmark's part of a JSON file.
struct RowOptions {
  bool has_only_aggregates = false;
  /// All rounds make one repetition, for dashboards that take every row for a result.
  bool has_one_row_per_case = false;
  std::map<std::string, std::string> context{};
};

}  // namespace barrier_bench::internal

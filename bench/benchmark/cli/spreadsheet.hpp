// The figures of a CSV matrix, whichever program saved it and in whichever language.
#pragma once

#include <string_view>
#include <vector>

namespace barrier_bench::internal {

inline constexpr const char* expected_matrix =
    "Expected is the lower triangle or the full matrix, in ns: a row and a column for each CPU "
    "from 0, with or without labels that count them";

/// Without its labels.
struct Sheet {
  struct Row {
    /// In the file, from 0.
    std::size_t line = 0;
    /// Up to the last figure, with NaN for those that are empty.
    std::vector<double> cells{};
  };

  std::vector<Row> rows{};
  /// Of the last row, with its empty cells.
  std::size_t width = 0;
  std::size_t labels_above = 0;
  std::size_t label_columns = 0;

  /// Of the cell that comes next in `row`. Both throw an Error that names the cell as an editor
  /// shows it.
  [[nodiscard]] double read_time(std::string_view text, const Row& row) const;
  [[noreturn]] void refuse(const Row& row, std::size_t column, std::string_view fault) const;
};

/// Throws Error.
Sheet read_sheet(std::string_view text);
void require_few_cpus(std::size_t count);

}  // namespace barrier_bench::internal

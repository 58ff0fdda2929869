// The figures of a CSV matrix, whichever program saved it and in whichever language.
#pragma once

#include <string_view>
#include <vector>

namespace barrier_bench::internal {

inline constexpr const char* expected_matrix =
    "Expected is the lower triangle or the full matrix, in ns: a row and a column for each CPU "
    "from 0, with or without labels that count them";

/// The cells of a matrix, without its labels.
struct Sheet {
  struct Row {
    /// The row's line in the file, from 0.
    std::size_t line = 0;
    /// The cells up to the last figure, with NaN for those that are empty.
    std::vector<double> cells{};
  };

  std::vector<Row> rows{};
  /// The number of cells in the last row, empty ones included.
  std::size_t width = 0;
  std::size_t labels_above = 0;
  std::size_t label_columns = 0;

  /// Reads `text` as the next cell of `row`, or refuses it.
  [[nodiscard]] double read_time(std::string_view text, const Row& row) const;
  /// Throws an Error that names the cell as an editor shows it.
  [[noreturn]] void refuse(const Row& row, std::size_t column, std::string_view fault) const;
};

/// Reads the text of a CSV file. Throws Error if it is no matrix of times.
Sheet read_sheet(std::string_view text);
/// Throws Error if a map has more CPUs than the limit.
void require_few_cpus(std::size_t count);

}  // namespace barrier_bench::internal

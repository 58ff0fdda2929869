#pragma once

#include <string>
#include <vector>

namespace barrier_bench::internal {

/// A table of text that fits the terminal. Its first column, a name, gives way: a name that is
/// too long stands on a line of its own.
class Grid {
 public:
  /// The first `text_columns` are set to the left, the others to the right.
  explicit Grid(std::vector<std::string> headings, std::size_t text_columns = 1);

  /// `note` stands below the row, or after the cells if the row leaves columns empty.
  void add(std::vector<std::string> cells, std::string note = {});

  [[nodiscard]] std::string render() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string note;
  };

  [[nodiscard]] std::vector<std::size_t> widths() const;

  std::vector<Row> rows_;
  std::size_t text_columns_;
};

}  // namespace barrier_bench::internal

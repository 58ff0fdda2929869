#include "benchmark/report/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::size_t gap = 2;

}  // namespace

Grid::Grid(std::vector<std::string> headings, std::size_t text_columns)
    : rows_{{std::move(headings), {}}}, text_columns_(text_columns) {}

void Grid::add(std::vector<std::string> cells, std::string note) {
  rows_.push_back({std::move(cells), std::move(note)});
}

std::vector<std::size_t> Grid::widths() const {
  std::vector<std::size_t> widths(rows_.front().cells.size());
  for (const Row& row : rows_) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      widths[column] = std::max(widths[column], row.cells[column].size());
    }
  }
  std::size_t others = gap;
  for (std::size_t column = 1; column < widths.size(); ++column) others += gap + widths[column];
  widths[0] = std::min(widths[0], line_width - std::min(others, line_width));
  return widths;
}

std::string Grid::render() const {
  const std::vector<std::size_t> width = widths();
  std::string text;
  for (const auto& [cells, note] : rows_) {
    const bool name_fits = cells[0].size() <= width[0];
    if (!name_fits) text += paragraph("  ", cells[0]);
    std::string line = fmt::format("  {:<{}}", name_fits ? cells[0] : "", width[0]);
    for (std::size_t column = 1; column < cells.size(); ++column) {
      line += column < text_columns_ ? fmt::format("  {:<{}}", cells[column], width[column])
                                     : fmt::format("  {:>{}}", cells[column], width[column]);
    }
    if (!note.empty() && cells.size() < width.size()) {
      text += paragraph(line + "  ", note);
      continue;
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    if (!note.empty()) text += paragraph("      ", note);
  }
  return text;
}

}  // namespace barrier_bench::internal

#include "benchmark/cli/latency_source.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "barrier_bench/error.hpp"
#include "benchmark/cli/spreadsheet.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Gives a triangle exactly one empty first row. Spreadsheets drop that row, and add others. But an
/// empty row may also be a CPU that was left out, and then the table is wider than its filled rows.
void restore_triangle(Sheet& sheet) {
  std::vector<Sheet::Row>& rows = sheet.rows;
  std::size_t length = 0;
  for (const auto& [line, cells] : rows) {
    if (!cells.empty() && (cells.size() != ++length || cells.back() == 0)) return;
  }
  if (rows.size() != length && sheet.width != length + 1) return;
  std::erase_if(rows, [](const Sheet::Row& row) { return row.cells.empty(); });
  rows.emplace(rows.begin());
}

/// Turns a triangle or a full matrix into a table, or refuses it. Zeros above the diagonal count as
/// empty, since some programs fill a triangle up with them.
PairTable table_of(const Sheet& sheet) {
  const std::vector<Sheet::Row>& rows = sheet.rows;
  const auto cell = [&](std::size_t row, std::size_t column) {
    return row < rows.size() && column < rows[row].cells.size() ? rows[row].cells[column] : NAN;
  };
  PairTable table(static_cast<int>(rows.size()));
  std::optional<std::pair<std::size_t, std::size_t>> first_above;
  bool has_gaps_above = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows[row].cells.size(); ++column) {
      const double ns = cell(row, column);
      if (column < row && ns == 0) sheet.refuse(rows[row], column, "holds 0");
      if (column == row || !(ns > 0)) continue;
      if (column > row && !first_above) first_above = {row, column};
      has_gaps_above = has_gaps_above || (column < row && !(cell(column, row) > 0));
      // The lower cell is read second, and makes the mean.
      if (column > row && std::isnan(cell(column, row)))
        sheet.refuse(rows[row], column, "has no counterpart below the diagonal");
      const double first_ns = table.at(static_cast<int>(row), static_cast<int>(column));
      table.set(static_cast<int>(row), static_cast<int>(column),
                std::isnan(first_ns) ? ns : (first_ns + ns) / 2);
    }
  }
  if (table.size() < 2) throw Error(fmt::format("it holds no pair of CPUs. {}", expected_matrix));
  if (first_above && has_gaps_above) {
    sheet.refuse(
        rows[first_above->first], first_above->second,
        "lies above the diagonal, where other cells are empty: it may be a label, or part of "
        "a figure with a comma");
  }
  if (sheet.labels_above > 0 && rows.size() > sheet.labels_above) {
    sheet.refuse(rows.back(), 0,
                 fmt::format("is past the {} CPUs that the top row names", sheet.labels_above));
  }
  return table;
}

/// Reads the lower triangle of pair times in a map's JSON. A null is a pair that was not measured.
PairTable table_from(const nlohmann::json& triangle) {
  require_few_cpus(triangle.size());
  Sheet sheet;
  for (const nlohmann::json& cells : triangle) {
    Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{sheet.rows.size()});
    for (const nlohmann::json& cell : cells)
      row.cells.push_back(sheet.read_time(cell.is_null() ? "" : cell.dump(), row));
  }
  return table_of(sheet);
}

LatencyFile read_json(const std::string& text) {
  const auto document = nlohmann::json::parse(text);
  if (!document.contains("barrier_map"))
    throw Error("it has no 'barrier_map' key; `barrier-bench map` writes one");
  const nlohmann::json& map = document["barrier_map"];
  if (map.at("format") != 1)
    throw Error("it has format " + map.at("format").dump() + ", and this version reads 1");
  LatencyFile file{{table_from(map.at("handover_ns")), table_from(map.at("message_ns"))}};
  if (map.contains("topology_xml"))
    file.topology = Topology::from_xml(map["topology_xml"].get<std::string>());
  return file;
}

}  // namespace

PairTable read_matrix(std::string_view text) {
  Sheet sheet = read_sheet(text);
  restore_triangle(sheet);
  return table_of(sheet);
}

LatencyFile load_latencies(const std::string& path) {
  try {
    std::string text = read_text_file(path, 256);
    // Figures are ASCII, so UTF-16 differs only by these bytes.
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      text.erase(0, 2);
      std::erase(text, '\0');
    }
    return trim(text).starts_with('{') ? read_json(text) : LatencyFile{{read_matrix(text)}};
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot use the latencies '{}': {}", path, error.what()));
  }
}

}  // namespace barrier_bench::internal

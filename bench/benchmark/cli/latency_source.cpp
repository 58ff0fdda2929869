#include "benchmark/cli/latency_source.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <utility>

#include "barrier_bench/error.hpp"
#include "runtime/limits.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr double longest_ns = 1e9;
constexpr const char* layout =
    "Expected is the lower triangle or the full matrix, in ns: a row and a column for each CPU "
    "from 0, and no header";

/// The cells of one line up to its last figure, with NaN for those that are empty.
using Row = std::vector<double>;

void require_few_cpus(std::size_t count) {
  if (count > most_cpus_in_map)
    throw Error(fmt::format("it has more than the limit of {} CPUs", most_cpus_in_map));
}

[[noreturn]] void refuse_cell(std::size_t row, std::size_t column, std::string_view fault) {
  throw Error(fmt::format("row {}, column {} {}. {}", row + 1, column + 1, fault, layout));
}

double read_cell(std::string_view text, std::size_t row, std::size_t column) {
  if (text.empty()) return NAN;
  double ns = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, ns);
  if (end != last && *end == ',' && text.find('.') == text.npos) {
    return read_cell(std::string(text).replace(end - text.data(), 1, "."), row, column);
  }
  if (error == std::errc{} && end == last && ns >= 0 && ns <= longest_ns) return ns;
  refuse_cell(row, column,
              fmt::format("holds '{:.40}', which is no time from 0 to a second", text));
}

Row read_row(std::string_view line, char separator, std::size_t row) {
  Row cells;
  line = line.substr(0, line.find_last_not_of(separator) + 1);
  cells.reserve(std::min<std::size_t>(row, most_cpus_in_map));
  for (std::size_t column = 0; !line.empty(); ++column) {
    const bool quoted = line.front() == '"';
    const std::size_t end =
        line.front() == separator
            ? 0
            : std::min(line.find(separator, quoted ? line.find('"', 1) : 0), line.size());
    std::string_view text = line.substr(0, end);
    if (text.starts_with(' ') || text.ends_with(' ')) text = trim(text);
    line.remove_prefix(std::min(end + 1, line.size()));
    if (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
      text = trim(text.substr(1, text.size() - 2));
    if (text.empty()) continue;
    require_few_cpus(column + 1);
    if (cells.size() < column) cells.resize(column, NAN);
    cells.push_back(read_cell(text, row, column));
  }
  return cells;
}

std::vector<Row> read_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  std::size_t empty_rows = 0;
  for (std::size_t number = 0; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // Excel's hint at the separator is no row, and neither is a blank line after the first.
    if (line.starts_with("sep=") || (number > 0 && line.find_first_not_of(' ') == line.npos))
      continue;
    Row row = read_row(line, separator, number);
    if (row.empty()) {
      ++empty_rows;
      continue;
    }
    require_few_cpus(rows.size() + empty_rows + 1);
    rows.resize(rows.size() + std::exchange(empty_rows, 0));
    rows.push_back(std::move(row));
  }
  return rows;
}

/// Spreadsheets drop the triangle's first row, which is empty, and add others. But an empty row may
/// also be a CPU that was left out, and then the table is wider than its filled rows.
void restore_triangle(std::vector<Row>& rows, std::size_t width) {
  std::size_t length = 0;
  for (const Row& row : rows) {
    if (!row.empty() && (row.size() != ++length || row.back() == 0)) return;
  }
  if (rows.size() != length && width != length + 1) return;
  std::erase_if(rows, [](const Row& row) { return row.empty(); });
  rows.emplace(rows.begin());
}

/// Above the diagonal, some programs fill a triangle up with zeros.
PairTable table_of(const std::vector<Row>& rows) {
  const auto cell = [&](std::size_t row, std::size_t column) {
    return row < rows.size() && column < rows[row].size() ? rows[row][column] : NAN;
  };
  PairTable table(static_cast<int>(rows.size()));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      const double ns = rows[row][column];
      if (column < row && ns == 0) refuse_cell(row, column, "holds 0");
      if (column == row || !(ns > 0)) continue;
      // The lower cell is read second, and makes the mean.
      if (column > row && std::isnan(cell(column, row)))
        refuse_cell(row, column, "has no counterpart below the diagonal");
      const double first_ns = table.at(static_cast<int>(row), static_cast<int>(column));
      table.set(static_cast<int>(row), static_cast<int>(column),
                std::isnan(first_ns) ? ns : (first_ns + ns) / 2);
    }
  }
  if (table.size() < 2) throw Error(fmt::format("it holds no pair of CPUs. {}", layout));
  return table;
}

PairTable table_from(const nlohmann::json& triangle) {
  require_few_cpus(triangle.size());
  std::vector<Row> rows;
  for (const nlohmann::json& cells : triangle) {
    Row& row = rows.emplace_back();
    for (const nlohmann::json& cell : cells)
      row.push_back(read_cell(cell.is_null() ? "" : cell.dump(), rows.size() - 1, row.size()));
  }
  return table_of(rows);
}

LatencyFile read_json(const std::string& text) {
  const auto document = nlohmann::json::parse(text);
  if (!document.contains("barrier_map"))
    throw Error("it has no 'barrier_map' key; `barrier-bench map` writes one");
  const nlohmann::json& map = document["barrier_map"];
  if (map.at("format") != 1)
    throw Error("it has format " + map.at("format").dump() + ", and this version reads 1");
  return {{table_from(map.at("handover_ns")), table_from(map.at("message_ns"))},
          Topology::from_xml(map.at("topology_xml").get<std::string>())};
}

}  // namespace

PairTable read_matrix(std::string_view text) {
  const char separator = text.find(';') != text.npos    ? ';'
                         : text.find('\t') != text.npos ? '\t'
                                                        : ',';
  std::vector<Row> rows = read_rows(text, separator);
  const std::string_view last_line = text.substr(text.rfind('\n', text.find_last_not_of('\n')) + 1);
  restore_triangle(rows, std::ranges::count(last_line, separator) + 1);
  return table_of(rows);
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

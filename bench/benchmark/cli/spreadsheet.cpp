#include "benchmark/cli/spreadsheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include "barrier_bench/error.hpp"
#include "runtime/limits.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

struct Line {
  std::size_t number;
  std::string_view text;
};

/// Takes the first cell off `line`.
std::string_view take_cell(std::string_view& line, char separator) {
  const std::size_t past_quote = line.starts_with('"') ? line.find('"', 1) : 0;
  const std::size_t end = std::min(line.find(separator, past_quote), line.size());
  std::string_view text = line.substr(0, end);
  line.remove_prefix(std::min(end + 1, line.size()));
  if (text.starts_with(' ') || text.ends_with(' ')) text = trim(text);
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
    text = trim(text.substr(1, text.size() - 2));
  return text;
}

/// The cells up to the last that holds anything.
std::vector<std::string_view> cells_in(std::string_view line, char separator) {
  line = line.substr(0, line.find_last_not_of(std::string{separator, ' '}) + 1);
  std::vector<std::string_view> cells;
  // The limit is checked before each cell is added, which leaves room for one label.
  for (; !line.empty(); cells.push_back(take_cell(line, separator))) require_few_cpus(cells.size());
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_empty(const Line& line) { return line.text.find_first_not_of(",;\t\" ") == line.text.npos; }

/// The lines up to the last that holds anything. Excel's hint at the separator is no row, and
/// neither is a blank line after the first.
std::vector<Line> lines_in(std::string_view text) {
  text = text.substr(0, text.find('\n', text.find_last_not_of(",;\t\" \n")));
  std::vector<Line> lines;
  for (std::size_t number = 0; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("sep=") || (number > 0 && line.find_first_not_of(' ') == line.npos))
      continue;
    require_few_cpus(lines.size());
    lines.push_back({number, line});
  }
  return lines;
}

/// Reads a number with a decimal point or comma. Other text gives NaN.
double to_number(std::string_view text) {
  std::string figure(text);
  std::ranges::replace(figure, ',', '.');
  double number = NAN;
  const char* const last = figure.data() + figure.size();
  return std::from_chars(figure.data(), last, number).ptr == last ? number : NAN;
}

/// Whether `labels` count CPUs, as in "0, 1, 2" or "CPU 1, CPU 2". No machine has such latencies.
bool count_cpus(std::span<const std::string_view> labels) {
  const auto number_in = [](std::string_view label) {
    label.remove_prefix(std::min(label.find_first_of("0123456789"), label.size()));
    return to_number(label);
  };
  if (labels.size() < 2) return false;
  double expected = number_in(labels.front()) == 0 ? 0 : 1;
  return std::ranges::all_of(labels, [&](auto label) { return number_in(label) == expected++; });
}

/// How many CPUs a header row names, or zero if it is no header. Its first cell may be the corner
/// above the labels of the rows.
std::size_t labels_in(std::span<const std::string_view> cells) {
  if (count_cpus(cells)) return cells.size();
  return !cells.empty() && count_cpus(cells.subspan(1)) ? cells.size() - 1 : 0;
}

/// "1,050" may be a thousand and fifty or about one, and only other cells can tell. A mark is taken
/// for decimals if other cells have as many, and none shows that the other mark is.
class DecimalMarks {
 public:
  /// Notes what one cell shows about its point or comma: a decimal mark, or one between thousands.
  void note(std::string_view text, const Sheet::Row& row) {
    const std::size_t at = std::min(text.find('.'), text.find(','));
    if (at == text.npos) return;
    Evidence& mark = by_mark_[text[at]];
    const std::size_t decimals = text.size() - at - 1;
    const bool may_group = decimals == 3 && at >= 1 && at <= 3 && text.front() != '0';
    mark.is_decimal = mark.is_decimal || !may_group;
    // "45.125" is far likelier to be 45 ns than 45 us, while "1.050" would fit a slow pair.
    mark.has_three_decimals = mark.has_three_decimals || (decimals >= 3 && (at > 1 || !may_group));
    if (may_group && !mark.ambiguous) mark.ambiguous = {row.line, row.cells.size(), text};
  }

  void refuse_ambiguous_cells(const Sheet& sheet) const {
    for (const auto& [mark, evidence] : by_mark_) {
      const auto other = by_mark_.find(mark == '.' ? ',' : '.');
      const bool other_is_decimal = other != by_mark_.end() && other->second.is_decimal;
      if (!evidence.ambiguous || (evidence.has_three_decimals && !other_is_decimal)) continue;
      const AmbiguousCell& ambiguous = *evidence.ambiguous;
      sheet.refuse({ambiguous.line}, ambiguous.column,
                   fmt::format("holds '{}', whose '{}' may mark thousands or decimals; save the "
                               "figures without separators for thousands",
                               ambiguous.text, mark));
    }
  }

 private:
  struct AmbiguousCell {
    std::size_t line;
    std::size_t column;
    std::string_view text;
  };

  struct Evidence {
    bool is_decimal = false;
    bool has_three_decimals = false;
    /// The first cell in which it may mark thousands.
    std::optional<AmbiguousCell> ambiguous;
  };

  std::map<char, Evidence> by_mark_;
};

}  // namespace

void require_few_cpus(std::size_t count) {
  if (count > most_cpus_in_map)
    throw Error(fmt::format("it has more than the limit of {} CPUs", most_cpus_in_map));
}

void Sheet::refuse(const Row& row, std::size_t column, std::string_view fault) const {
  throw Error(fmt::format("row {}, column {} {}. {}", row.line + 1, label_columns + column + 1,
                          fault, expected_matrix));
}

double Sheet::read_time(std::string_view text, const Row& row) const {
  constexpr double longest_ns = 1e9;
  if (text.empty()) return NAN;
  if (const double ns = to_number(text); ns >= 0 && ns <= longest_ns) return ns;
  refuse(row, row.cells.size(),
         fmt::format("holds '{:.40}', which is no time from 0 to a second, written without "
                     "separators for thousands",
                     text));
}

Sheet read_sheet(std::string_view text) {
  const char separator = text.find(';') != text.npos    ? ';'
                         : text.find('\t') != text.npos ? '\t'
                                                        : ',';
  std::vector<Line> lines = lines_in(text);
  const auto top = std::ranges::find_if_not(lines, is_empty);
  if (top == lines.end()) return {};
  Sheet sheet{.labels_above = labels_in(cells_in(top->text, separator))};
  if (sheet.labels_above > 0) lines.erase(lines.begin(), top + 1);

  std::vector<std::string_view> first_cells;
  for (Line line : lines) {
    if (!is_empty(line)) first_cells.push_back(take_cell(line.text, separator));
  }
  if (count_cpus(first_cells)) {
    sheet.label_columns = 1;
    std::erase_if(lines, is_empty);
  }
  require_few_cpus(lines.size());

  DecimalMarks marks;
  for (auto [number, line] : lines) {
    if (sheet.label_columns > 0) take_cell(line, separator);
    sheet.width = std::ranges::count(line, separator) + 1;
    Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{number});
    for (const std::string_view cell : cells_in(line, separator)) {
      marks.note(cell, row);
      row.cells.push_back(sheet.read_time(cell, row));
    }
  }
  marks.refuse_ambiguous_cells(sheet);
  return sheet;
}

}  // namespace barrier_bench::internal

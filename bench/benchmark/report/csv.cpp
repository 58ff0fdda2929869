// The JSON's cases, one to a row. The columns are the same whatever was measured.
#include <fmt/chrono.h>

#include "benchmark/report/files.hpp"
#include "benchmark/report/google_rows.hpp"

namespace barrier_bench::internal {
namespace {

/// The names of the columns. Those of further patterns come last, so that no column ever moves.
std::vector<std::string> columns() {
  std::vector<std::string> names = split(
      "name algorithm parameters transport ranks placement cpus oversubscribed wait pattern "
      "pattern_parameters status reason chosen samples median_ns ci_ns_low ci_ns_high handover_ns "
      "baseline speedup speedup_ci_low speedup_ci_high p50_ns p90_ns p99_ns p999_ns max_ns "
      "rank_min_ns rank_mean_ns rank_max_ns slowest_rank exit_spread_ns overhead_ns "
      "overhead_ci_ns_low overhead_ci_ns_high label warnings cpu_share teams pinned straggler "
      "predicted_ns overlap_percent same_as runtime own_pauses_ns with_noise_ns noise_share "
      "escapes_noise date host mpi_library iterations real_time cpu_time time_unit error_occurred "
      "error_message",
      ' ');
  for (const PatternKind& pattern : registered<PatternKind>()) {
    for (const Figure& figure : pattern.figures) {
      if (std::ranges::count(names, figure.key) > 0) continue;
      names.push_back(figure.key);
      if (!figure.interval_key.empty())
        names.insert(names.end(), {figure.interval_key + "_low", figure.interval_key + "_high"});
    }
  }
  return names;
}

/// A value as text, without JSON's quotes and brackets.
std::string plain(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return Json::parse(dump(value)).get<std::string>();
  if (value.is_primitive()) return dump(value);
  std::string text;
  for (const auto& item : value.items()) {
    if (!text.empty()) text += value.is_object() ? ":" : " ";
    text += (value.is_object() ? item.key() + "=" : "") + plain(item.value());
  }
  return text;
}

std::string csv_cell(const Json& value) {
  std::string text = plain(value);
  // A spreadsheet would run text that begins like a formula.
  if (!value.is_number() && text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + "\"";
}

std::string results_as_csv(const Results& results) {
  const Environment& environment = results.environment;
  std::string text;
  const auto add_row = [&, names = columns()](const auto& value_of) {
    for (const std::string& column : names) text += csv_cell(value_of(column)) + ",";
    text.back() = '\n';
  };
  add_row([](const std::string& column) { return Json(column); });
  auto result = results.cases.begin();
  for (Json& row : cases_as_json(results)) {
    row.update(google_fields(*result++));
    row["label"] = results.label;
    row["date"] = fmt::format("{:%FT%T}Z", fmt::gmtime(environment.start));
    row["host"] = environment.host;
    row["mpi_library"] = trim(environment.mpi.name + " " + environment.mpi.version);
    for (const Warning& warning : results.warnings) {
      if (warning.touches(row["name"].get<std::string>())) row["warnings"].push_back(warning.code);
    }
    const Json fields = row;
    for (const auto& field : fields.items()) {
      if (!field.value().is_array() || field.value().size() != 2) continue;
      row[field.key() + "_low"] = field.value().front();
      row[field.key() + "_high"] = field.value().back();
    }
    add_row([&](const std::string& column) { return row[column]; });
  }
  return text;
}

const Register<Format> csv_format({".csv", results_as_csv});

}  // namespace
}  // namespace barrier_bench::internal

#include "benchmark/cli/google_flags.hpp"

#include <fmt/format.h>

#include <cmath>

#include "benchmark/cli/unknown_words.hpp"
#include "support/regex.hpp"
#include "support/scale.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::string_view google_prefix = "--benchmark_";

bool is_truthy(const std::string& value) {
  const std::string word = normalized(value);
  if (word.size() == 1)
    return std::isalnum(word[0]) != 0 && word != "0" && word != "f" && word != "n";
  return word != "false" && word != "no" && word != "off";
}

/// Turns "json", "csv" or "console" into the name of our Format.
std::string format_named(const char* flag, const std::string& value) {
  return std::array{console_format, ".json", ".csv"}.at(
      index_of_name(flag, value, {"console", "json", "csv"}));
}

void read_filter(Request& to, const std::string& value) {
  if (value.empty() || value == "all") return;
  const bool excludes = value.starts_with('-');
  const auto pattern = std::make_shared<Regex>(value.substr(excludes ? 1 : 0));
  to.axes.filter = [=](const std::string& name) { return pattern->is_found_in(name) != excludes; };
}

void read_repetitions(Request& to, const std::string& value) {
  const auto repetitions = static_cast<int>(round_counts.read("--benchmark_repetitions", value));
  if (repetitions == 1) to.rows.has_one_row_per_case = true;
  if (repetitions > 1 || !to.sampling.rounds) to.sampling.rounds = repetitions;
}

void read_min_time(Request& to, const std::string& value) {
  if (value.ends_with('x')) {
    constexpr Scale counts{Scale::Of::count, 1, 1'000'000'000'000};
    to.sampling.episodes = counts.read("--benchmark_min_time", value.substr(0, value.size() - 1));
    return;
  }
  char* end = nullptr;
  const double seconds = std::strtod(value.c_str(), &end);
  const std::string_view unit = end;
  if (end == value.c_str() || !(unit.empty() || unit == "s") ||
      !(seconds >= 0 && seconds <= 86'400)) {
    throw Error(
        fmt::format("--benchmark_min_time takes seconds up to a day, such as 0.1s, or barriers, "
                    "such as 1000x; not '{}'",
                    value));
  }
  to.sampling.min_time_ns = std::llround(seconds * 1e9);
}

void read_context(Request& to, const std::string& value) {
  // The file has these keys already, and its readers rely on them.
  const std::vector<std::string> taken = split(
      "date host_name executable num_cpus mhz_per_cpu cpu_scaling_enabled aslr_enabled caches "
      "load_avg "
      "library_version library_build_type json_schema_version timed_by",
      ' ');
  for (const std::string& pair : value.empty() ? std::vector<std::string>() : split(value, ',')) {
    const std::vector<std::string> parts = split(pair, '=');
    if (parts.size() != 2 || parts[0].empty())
      throw Error(fmt::format("--benchmark_context takes key=value,key=value; not '{}'", pair));
    if (std::ranges::count(taken, parts[0]) > 0 ||
        !to.rows.context.emplace(parts[0], parts[1]).second)
      throw Error(
          fmt::format("--benchmark_context: the context has the key '{}' already", parts[0]));
  }
}

struct GoogleFlag {
  std::string name;
  /// Empty for a flag that is true or false.
  std::string value_name;
  std::string help;
  void (*read)(Request&, const std::string& value);
};

/// The flags that are taken, in the order in which they are read.
const std::vector<GoogleFlag>& google_flags() {
  // clang-format off
  static const std::vector<GoogleFlag> flags{
    {"filter", "REGEX", "Only cases whose names match, or with -REGEX do not", read_filter},
    {"list_tests", "", "Only print the cases' names",
     [](Request& to, auto& value) { to.lists_cases = is_truthy(value); }},
    {"repetitions", "N", "--rounds; beside that, 1 gives each case one row", read_repetitions},
    {"min_time", "0.1s|1000x", "--min-time, in seconds or in barriers", read_min_time},
    {"out", "FILE", "--out, as JSON whatever its name",
     [](Request& to, auto& value) { if (!value.empty()) to.outputs.push_back({value, ".json"}); }},
    {"out_format", "FORMAT", "Of that file: json, csv or console",
     [](Request& to, auto& value) {
       const std::string format = format_named("--benchmark_out_format", value);
       if (!to.outputs.empty() && !to.outputs.back().format.empty()) to.outputs.back().format = format; }},
    {"format", "FORMAT", "Of standard output: console, json or csv",
     [](Request& to, auto& value) { to.printed_format = format_named("--benchmark_format", value); }},
    {"report_aggregates_only", "", "Leave the rows of single samples out of JSON",
     [](Request& to, auto& value) { to.rows.has_only_aggregates = is_truthy(value); }},
    {"context", "KEY=VALUE,...", "Add to the context in JSON", read_context},
  };
  // clang-format on
  return flags;
}

[[noreturn]] void refuse_flag(const std::string& name) {
  const std::map<std::string, std::string> reasons{
      {"color", "the table has no colours"},
      {"counters_tabular", "the table always has its figures in columns"},
      {"display_aggregates_only",
       "the table always shows medians; see --benchmark_report_aggregates_only"},
      {"dry_run",
       "use --dry-run for the plan, or --benchmark_min_time=1x --benchmark_repetitions=1"},
      {"enable_random_interleaving", "the rounds always interleave the cases at random"},
      {"min_warmup_time", "each sample warms up by itself"},
      {"perf_counters", "it would count one rank alone; --pvar reads the MPI library's counters"},
      {"time_unit", "all times are in ns"}};
  const auto reason = reasons.find(name);
  if (reason != reasons.end())
    throw Error(fmt::format("{}{} is not taken: {}", google_prefix, name, reason->second));
  throw Error(fmt::format("unknown option '{0}{1}'; the nearest is {0}{2}", google_prefix, name,
                          nearest_to(name, names_of(google_flags()))));
}

}  // namespace

GoogleFlags take_google_flags(std::vector<std::string>& words) {
  GoogleFlags flags;
  for (const std::string& word : words) {
    if (word.starts_with("--v="))
      throw Error("--v is not taken: Google Benchmark runs no loop here, and so logs nothing");
    if (!word.starts_with(google_prefix)) continue;
    const std::size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.substr(google_prefix.size(), equals - google_prefix.size());
    const auto flag = std::ranges::find(google_flags(), name, &GoogleFlag::name);
    if (flag == google_flags().end()) refuse_flag(name);
    if (equals == word.size() && !flag->value_name.empty())
      throw Error(
          fmt::format("{0} needs its value after an =, as in {0}={1}", word, flag->value_name));
    flags[name] = equals == word.size() ? "true" : word.substr(equals + 1);
  }
  std::erase_if(words, [](const std::string& word) { return word.starts_with(google_prefix); });
  return flags;
}

GoogleFlags google_flags_in_environment() {
  GoogleFlags flags;
  for (const GoogleFlag& flag : google_flags()) {
    std::string variable = "benchmark_" + flag.name;
    std::ranges::transform(variable, variable.begin(),
                           [](char letter) { return std::toupper(letter); });
    if (const char* const value = std::getenv(variable.c_str())) flags[flag.name] = value;
  }
  return flags;
}

void apply_google_flags(const GoogleFlags& flags, Request& request) {
  for (const GoogleFlag& flag : google_flags()) {
    if (const auto given = flags.find(flag.name); given != flags.end())
      flag.read(request, given->second);
  }
}

std::vector<std::pair<std::string, std::string>> google_flags_help() {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const GoogleFlag& flag : google_flags()) {
    rows.emplace_back(fmt::format("{}{}{}{}", google_prefix, flag.name,
                                  flag.value_name.empty() ? "" : "=", flag.value_name),
                      flag.help);
  }
  return rows;
}

}  // namespace barrier_bench::internal

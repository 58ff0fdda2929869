#include "values.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "barrier_bench/error.hpp"
#include "runtime/limits.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t nanoseconds;
};
constexpr std::array<Unit, 5> units{
    {{"s", 1'000'000'000}, {"ms", 1'000'000}, {"us", 1'000}, {"µs", 1'000}, {"ns", 1}}};

/// A lone integer is a range of one.
std::optional<Range> to_span(std::string_view text) {
  if (const auto value = to_integer(text)) return Range{*value, *value};
  return to_range(text);
}

}  // namespace

std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t minimum,
                           std::int64_t maximum) {
  const auto value = to_integer(trim(text));
  if (!value || *value < minimum || *value > maximum) {
    throw Error(
        fmt::format("{} must be an integer in {}..{}, not '{}'", what, minimum, maximum, text));
  }
  return *value;
}

std::int64_t parse_duration(std::string_view what, std::string_view text) {
  constexpr double day_ns = 86'400e9;
  const std::string_view typed = trim(text);
  const char* const last = typed.data() + typed.size();
  double amount = 0;
  const auto [end, error] = std::from_chars(typed.data(), last, amount);
  for (const Unit& unit : units) {
    if (error != std::errc{} || !same_name(trim({end, last}), unit.name)) continue;
    const double nanoseconds = amount * static_cast<double>(unit.nanoseconds);
    if (nanoseconds >= 0 && nanoseconds <= day_ns) return std::llround(nanoseconds);
    throw Error(fmt::format("{} must lie between 0s and 86400s, not '{}'", what, text));
  }
  throw Error(fmt::format("{} needs a number and a unit (ns, us, ms or s), as in 5us, not '{}'",
                          what, text));
}

std::string format_duration(std::int64_t nanoseconds) {
  const Unit* unit = units.data();
  while (nanoseconds % unit->nanoseconds != 0) ++unit;
  return fmt::format("{}{}", nanoseconds / unit->nanoseconds, unit->name);
}

std::vector<int> parse_rank_counts(std::string_view list, int available, int most,
                                   std::string_view beyond) {
  std::vector<int> counts;
  for (const std::string& item : split(list, ',')) {
    if (same_name(item, "pow2")) {
      for (int count = std::min(2, available); count <= available; count *= 2) {
        counts.push_back(count);
      }
      continue;
    }
    const auto range = to_span(item);
    if (!range || range->first < 1) {
      throw Error(
          fmt::format("--ranks takes counts from 1, as in 2,4,8 or 2..16 or pow2, not '{}'", item));
    }
    if (range->last > most) {
      throw Error(
          fmt::format("--ranks asks for {}, but {}; choose from 1..{}", range->last, beyond, most));
    }
    for (auto count = range->first; count <= range->last; ++count) {
      counts.push_back(static_cast<int>(count));
    }
    if (counts.size() > most_cases) {
      throw Error(fmt::format("--ranks makes more than the limit of {} cases", most_cases));
    }
  }
  return counts;
}

std::vector<int> parse_cpus(std::string_view list) {
  constexpr int highest_cpu = 65535;
  std::set<int> cpus;
  for (const std::string& item : split(list, ',')) {
    auto range = to_span(item);
    if (!range) range = to_range(item, "-");
    if (!range || range->first < 0 || range->last > highest_cpu) {
      throw Error(
          fmt::format("--cpus takes numbers in 0..{}, as in 0-3,8, not '{}'", highest_cpu, item));
    }
    for (auto cpu = range->first; cpu <= range->last; ++cpu) cpus.insert(static_cast<int>(cpu));
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace barrier_bench

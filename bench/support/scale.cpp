#include "support/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "barrier_bench/error.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t size;
  /// An alias is understood in input, but never printed.
  bool is_alias = false;
};

// The largest first. The two mu are the micro sign and the Greek letter.
constexpr auto time_units = std::to_array<Unit>({{"h", 3'600'000'000'000, true},
                                                 {"min", 60'000'000'000, true},
                                                 {"s", 1'000'000'000},
                                                 {"ms", 1'000'000},
                                                 {"us", 1'000},
                                                 {"\u00b5s", 1'000, true},
                                                 {"\u03bcs", 1'000, true},
                                                 {"ns", 1}});
constexpr auto byte_units = std::to_array<Unit>({{"GiB", 1 << 30},
                                                 {"G", 1 << 30, true},
                                                 {"GB", 1'000'000'000, true},
                                                 {"MiB", 1 << 20},
                                                 {"M", 1 << 20, true},
                                                 {"MB", 1'000'000, true},
                                                 {"KiB", 1 << 10},
                                                 {"K", 1 << 10, true},
                                                 {"kB", 1'000, true},
                                                 {"B", 1}});

std::span<const Unit> units_of(Scale::Of of) {
  if (of == Scale::Of::count) return {};
  return of == Scale::Of::bytes ? std::span<const Unit>(byte_units) : time_units;
}

const Unit& largest_unit_in(std::int64_t value, Scale::Of of) {
  return *std::ranges::find_if(
      units_of(of), [&](const Unit& unit) { return !unit.is_alias && value % unit.size == 0; });
}

std::optional<std::int64_t> to_number(std::string_view text, Scale::Of of) {
  text = trim(text);
  const auto bare = to_integer(text);
  if (bare && of != Scale::Of::nanoseconds) return bare;
  const char* const last = text.data() + text.size();
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), last, amount);
  for (const Unit& unit : units_of(of)) {
    if (error != std::errc{} || !same_name(trim({end, last}), unit.name)) continue;
    const double value = amount * static_cast<double>(unit.size);
    if (value >= 0 && value < 1e18) return std::llround(value);
  }
  return std::nullopt;
}

/// Reads "A..B" or "A-B", without checking that the ends are valid. Any other text gives nothing.
std::optional<Range> to_range(std::string_view text, Scale::Of of) {
  for (const std::string_view dots : {"..", "-"}) {
    const std::size_t middle = text.find(dots, 1);
    if (middle == std::string_view::npos) continue;
    const std::string_view from = text.substr(0, middle);
    const std::string_view to = text.substr(middle + dots.size());
    const auto first = to_number(from, of);
    const auto last = to_number(to, of);
    if (!first || !last) continue;
    if (*first <= *last) return Range{*first, *last};
    throw Error(fmt::format("the range '{}' is empty; write {}{}{}", text, to, dots, from));
  }
  return std::nullopt;
}

bool is_valid(std::int64_t value, const Scale& scale) {
  return value >= scale.minimum && value <= scale.maximum && value % scale.step == 0;
}

/// Throws the error for a value that is not on the scale.
[[noreturn]] void refuse(std::string_view what, std::string_view text, const Scale& scale) {
  constexpr std::array kinds{"an integer", "a number of bytes, such as 256 or 1KiB,",
                             "a number with a unit (ns, us, ms, s, min or h)"};
  throw Error(fmt::format("{} must be {} in {}, not '{}'", what,
                          kinds.at(static_cast<std::size_t>(scale.of)), scale.valid_values(),
                          text));
}

}  // namespace

std::int64_t Scale::read(std::string_view what, std::string_view text) const {
  const auto value = to_number(text, of);
  if (!value || !is_valid(*value, *this)) refuse(what, text, *this);
  return *value;
}

Range Scale::read_range(std::string_view what, std::string_view text) const {
  const auto range = to_range(text, of);
  if (!range) return {read(what, text), read(what, text)};
  if (!is_valid(range->first, *this) || !is_valid(range->last, *this)) refuse(what, text, *this);
  return *range;
}

std::vector<std::string> Scale::read_each(std::string_view what, std::string_view text) const {
  const auto range = to_range(text, of);
  if (!range) return {format(read(what, text))};
  if (of == Of::count)
    require_few_cases(static_cast<double>(range->last) - static_cast<double>(range->first), text);
  std::int64_t value = std::clamp(range->first, minimum, maximum + 1);
  value += (step - value % step) % step;
  const std::int64_t last = std::min(range->last, maximum) / step * step;
  if (value > last) refuse(what, text, *this);

  std::vector<std::string> values;
  while (value < last) {
    values.push_back(format(value));
    if (of == Of::count) {
      value += step;
    } else {
      value = value > 0 ? 2 * value : largest_unit_in(last, of).size;
    }
  }
  values.push_back(format(last));
  return values;
}

std::string Scale::format(std::int64_t value) const {
  return of == Of::nanoseconds ? format_duration(value) : std::to_string(value);
}

std::string Scale::valid_values() const {
  const std::string range = format(minimum) + ".." + format(maximum);
  return step == 1 ? range : fmt::format("{}, a multiple of {}", range, step);
}

std::string format_duration(std::int64_t nanoseconds) {
  const Unit& unit = largest_unit_in(nanoseconds, Scale::Of::nanoseconds);
  return fmt::format("{}{}", nanoseconds / unit.size, unit.name);
}

void require_few_cases(double count, std::string_view text) {
  if (count > most_cases) {
    throw Error(fmt::format("'{:.60}' makes more than the limit of {} cases", text, most_cases));
  }
}

}  // namespace barrier_bench::internal

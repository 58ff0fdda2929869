// The numbers that an option or a parameter takes, and the ways in which people write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench::internal {

struct Range {
  std::int64_t first;
  std::int64_t last;
};

/// The kind and range of a number. Its readers throw an Error in which `what` names the option or
/// parameter.
struct Scale {
  enum class Of { count, bytes, nanoseconds };

  Of of;
  std::int64_t minimum;
  std::int64_t maximum;
  /// Only multiples of this are valid.
  std::int64_t step = 1;

  /// "12", "64KiB", "2.5us".
  [[nodiscard]] std::int64_t read(std::string_view what, std::string_view text) const;
  /// "2..8" or "2-8", with both ends valid. A lone value is a range of one.
  [[nodiscard]] Range read_range(std::string_view what, std::string_view text) const;
  /// The valid values of any range, formatted: every count, or sizes and times that double.
  [[nodiscard]] std::vector<std::string> read_each(std::string_view what,
                                                   std::string_view text) const;

  /// Formats a value as the names of cases have it.
  [[nodiscard]] std::string format(std::int64_t value) const;
  /// "4..4096, a multiple of 4".
  [[nodiscard]] std::string valid_values() const;
};

inline constexpr Scale durations{Scale::Of::nanoseconds, 0, 86'400'000'000'000};

/// Formats a duration in the largest unit, up to seconds, that keeps it exact.
std::string format_duration(std::int64_t nanoseconds);

/// The most cases that ranges and lists may multiply to.
inline constexpr std::size_t most_cases = 4000;

/// Throws Error if `count`, the number of cases that `text` stands for, is over that limit.
void require_few_cases(double count, std::string_view text);

}  // namespace barrier_bench::internal

// Times are skewed and have outliers, so nothing here assumes a distribution.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace barrier_bench::internal {

struct Interval {
  double low;
  double high;
};

struct Estimate {
  double median;
  /// Holds the true median with a probability of at least 95%. Fewer than 6 values give none.
  std::optional<Interval> interval;
};

/// The median with its interval, or nothing without values. The interval is widened so that
/// `claims` of them share the 5% risk, as far as the range of `values` allows.
std::optional<Estimate> estimate_median(std::vector<double> values, int claims = 1);

std::optional<double> median_of(std::vector<double> values);

/// The value between two clearly different levels, each with a fair share of `values`, if there
/// are such.
std::optional<double> split_between_levels(std::vector<double> values);

/// Counts durations in bounded memory, by their first `bits` bits. With 8, that is exact up to 256
/// ns, and to within 0.4% beyond.
struct Histogram {
  void add(std::int64_t nanoseconds) {
    nanoseconds = std::max<std::int64_t>(nanoseconds, 0);
    const auto width = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(nanoseconds)));
    const int dropped = std::max(0, width - bits);
    const auto bucket =
        static_cast<std::size_t>((dropped << (bits - 1)) + (nanoseconds >> dropped));
    if (bucket >= counts.size()) counts.resize(bucket + 1);
    ++counts[bucket];
    maximum = std::max(maximum, nanoseconds);
  }
  /// Adds a histogram that has the same `bits`.
  void add(const Histogram& more);

  [[nodiscard]] bool empty() const { return counts.empty(); }
  [[nodiscard]] double total() const;
  /// The least duration that `fraction` of all do not exceed. The maximum is exact.
  [[nodiscard]] double quantile(double fraction) const;
  /// The count of each bucket that has any, by its middle.
  [[nodiscard]] std::map<double, double> buckets() const;

  int bits = 8;
  std::vector<std::int64_t> counts{};
  std::int64_t maximum = 0;
};

}  // namespace barrier_bench::internal

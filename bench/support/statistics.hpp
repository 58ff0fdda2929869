// Times are skewed and have outliers, so nothing here assumes a distribution.
#pragma once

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

/// So many `claims` share the interval's 5% risk, as far as the range of `values` allows.
std::optional<Estimate> estimate_median(std::vector<double> values, int claims = 1);

/// The value between two clearly different levels, each with a fair share of `values`, if there
/// are such.
std::optional<double> split_between_levels(std::vector<double> values);

/// Counts durations in bounded memory: exactly up to 256 ns, and to within 0.4% beyond.
class Histogram {
 public:
  void add(std::int64_t nanoseconds);

  [[nodiscard]] bool empty() const { return total_ == 0; }
  /// The least duration that `fraction` of all do not exceed. The maximum is exact.
  [[nodiscard]] double quantile(double fraction) const;

 private:
  std::map<std::int64_t, std::int64_t> counts_;
  std::int64_t total_ = 0;
  std::int64_t maximum_ = 0;
};

}  // namespace barrier_bench::internal

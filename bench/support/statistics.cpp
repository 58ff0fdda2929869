#include "support/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

namespace barrier_bench::internal {
namespace {

double median_of_sorted(std::span<const double> values) {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The largest k for which the k-th smallest and k-th largest of n values miss the median with at
/// most this `risk`. The number of values below the median is binomial.
std::size_t interval_rank(std::size_t count, double risk) {
  const auto n = static_cast<double>(count);
  double log_probability = -n * std::log(2.0);
  double tail = 0;
  for (std::size_t k = 0;; ++k) {
    tail += std::exp(log_probability);
    if (tail > risk / 2) return k;
    log_probability += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
}

}  // namespace

std::optional<Estimate> estimate_median(std::vector<double> values, int claims) {
  constexpr double risk = 0.05;
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  Estimate estimate{median_of_sorted(values), std::nullopt};
  if (interval_rank(values.size(), risk) > 0) {
    const std::size_t k = std::max<std::size_t>(interval_rank(values.size(), risk / claims), 1);
    estimate.interval = {values[k - 1], values[values.size() - k]};
  }
  return estimate;
}

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return median_of_sorted(values);
}

std::optional<double> split_between_levels(std::vector<double> values) {
  constexpr double least_ratio = 1.5;
  const std::size_t fewest = std::max<std::size_t>(3, values.size() / 10);
  if (values.size() < 2 * fewest) return std::nullopt;
  std::ranges::sort(values);
  // Each level needs `fewest` values at or beyond it, so that a few outliers make no level.
  const double low = values[fewest - 1];
  const double high = values[values.size() - fewest];
  if (high < least_ratio * low) return std::nullopt;
  return std::sqrt(low * high);
}

void Histogram::add(const Histogram& more) {
  counts.resize(std::max(counts.size(), more.counts.size()));
  std::ranges::transform(more.counts, counts, counts.begin(), std::plus());
  maximum = std::max(maximum, more.maximum);
}

double Histogram::total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

double Histogram::quantile(double fraction) const {
  double left = fraction * total();
  for (const auto& [middle, count] : buckets()) {
    left -= count;
    if (fraction < 1 && left <= 0) return middle;
  }
  return static_cast<double>(maximum);
}

std::map<double, double> Histogram::buckets() const {
  std::map<double, double> found;
  for (int bucket = 0; bucket < std::ssize(counts); ++bucket) {
    if (counts[bucket] == 0) continue;
    const int dropped = std::max(0, (bucket >> (bits - 1)) - 1);
    const std::int64_t least = std::int64_t{bucket - (dropped << (bits - 1))} << dropped;
    const std::int64_t middle = std::min(least + (std::int64_t{1} << dropped) / 2, maximum);
    found[static_cast<double>(middle)] = static_cast<double>(counts[bucket]);
  }
  return found;
}

}  // namespace barrier_bench::internal

// How long news takes between each two CPUs of a node.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace barrier_bench::internal {

/// A time in ns for each pair of different CPUs, by the system's numbers. NaN where there is none.
class PairTable {
 public:
  PairTable() : PairTable(0) {}
  explicit PairTable(int cpus) : cpus_(cpus), ns_(place(cpus, 0), NAN) {}

  /// One more than the highest CPU that it has room for.
  [[nodiscard]] int size() const { return cpus_; }
  [[nodiscard]] double at(int one, int other) const {
    return one == other || std::max(one, other) >= cpus_ ? NAN : ns_[place(one, other)];
  }
  [[nodiscard]] bool has(int one, int other) const { return !std::isnan(at(one, other)); }
  void set(int one, int other, double ns) { ns_[place(one, other)] = ns; }

 private:
  static std::size_t place(int one, int other) {
    const auto row = static_cast<std::size_t>(std::max(one, other));
    return row * (row - 1) / 2 + static_cast<std::size_t>(std::min(one, other));
  }

  int cpus_;
  std::vector<double> ns_;
};

struct LatencyMap {
  PairTable core_to_core;
  /// A zero-byte message, one way. It may be empty.
  PairTable message{};
};

}  // namespace barrier_bench::internal

// Runs samples through Google Benchmark, and keeps its row for each. Left to itself it would pick
// counts and order per process and without a seed, so it is handed one round at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench {

struct Batch {
  std::int64_t iterations;
  double ns_per_iteration;
};

struct Benchmark {
  /// The case that the row belongs to. Without one, the sample is taken and gets no row.
  std::optional<std::size_t> case_index;
  std::function<Batch()> sample;
};

class BenchmarkRows {
 public:
  explicit BenchmarkRows(int rounds);
  ~BenchmarkRows();

  /// Runs them in the order given.
  void run_round(int round, const std::vector<Benchmark>& benchmarks);

  /// Google Benchmark's JSON. Rows have no name yet: family_index is the case, repetition_index the
  /// round.
  [[nodiscard]] std::string json() const;

 private:
  class Collector;
  std::unique_ptr<Collector> collector_;
};

}  // namespace barrier_bench

// What `map` found, with estimates for the pairs that it had no time for.
#pragma once

#include "benchmark/measure/sample_log.hpp"
#include "runtime/model/latency_map.hpp"

namespace barrier_bench::internal {

/// The range and the median of some times.
struct Spread {
  double least;
  double median;
  double most;
};

/// The pairs of CPUs that share one object of this level, and nothing smaller.
struct MapLevel {
  std::string name;
  /// The CPUs of each object.
  std::vector<CpuSet> groups;
  std::size_t pairs;
  std::size_t measured;
  Spread core_to_core_ns;
  Spread message_ns;
};

/// A pair whose core-to-core latency is far from its level's median.
struct OutlierPair {
  int one;
  int other;
  std::size_t level;
  double ratio;
};

struct NodeMap {
  std::string topology_xml;
  CpuSet cpus{};
  LatencyMap latencies{};
  /// The core-to-core latencies without the estimates.
  PairTable measured{};
  /// The levels that have a measured pair, from the innermost.
  std::vector<MapLevel> levels{};
  /// The pairs that do not fit their level, the worst first.
  std::vector<OutlierPair> misfits{};
};

NodeMap summarize_map(const SampleLog& log, const Topology& topology);

}  // namespace barrier_bench::internal

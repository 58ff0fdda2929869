// Reads what `barrier-bench map` or the core-to-core-latency tool wrote.
#pragma once

#include <optional>

#include "runtime/machine/topology.hpp"
#include "runtime/model/latency_map.hpp"

namespace barrier_bench::internal {

struct LatencyFile : LatencyMap {
  /// The mapped machine's topology, which only a JSON file has.
  std::optional<Topology> topology{};
};

/// Throws an Error that names the file.
LatencyFile load_latencies(const std::string& path);

/// Reads CSV text that has the lower triangle or the full matrix. Throws Error.
PairTable read_matrix(std::string_view text);

}  // namespace barrier_bench::internal

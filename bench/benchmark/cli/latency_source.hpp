// Reads what `barrier-bench map` or the core-to-core-latency tool wrote.
#pragma once

#include <optional>

#include "runtime/machine/topology.hpp"
#include "runtime/model/latency_map.hpp"

namespace barrier_bench::internal {

struct LatencyFile : LatencyMap {
  /// Only a JSON file has one.
  std::optional<Topology> topology{};
};

/// Throws an Error that names the file.
LatencyFile load_latencies(const std::string& path);

/// The lower triangle or the full matrix. Throws Error.
PairTable read_matrix(std::string_view text);

}  // namespace barrier_bench::internal

// From an algorithm and a map of latencies to what the model makes of them.
#pragma once

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/machine/seating.hpp"
#include "runtime/model/latency_map.hpp"
#include "runtime/model/model.hpp"

namespace barrier_bench::internal {

/// Throws an Error that names the first pair of `cpus` which `map` lacks.
void require_in_map(const LatencyMap& map, std::vector<int> cpus);

/// What the model needs of a barrier, or nothing if the algorithm declares no accesses. Throws as
/// AlgorithmSpec::prepare() does, and Error past `signals_per_rank`.
std::optional<Modelled> model_of(const AlgorithmSpec& spec, const Locality& locality,
                                 std::size_t signals_per_rank = INT32_MAX);

/// The latencies between members of `team`. `team` and `map` must outlive the result.
PairTime pair_times(Transport transport, const Seating& team, const LatencyMap& map);

/// The model's prediction, or nothing if there is no model of the barrier or members share a CPU.
/// The team's CPUs must be in the map. Throws as model_of() and Modelled::predict() do.
std::optional<Prediction> predict(const AlgorithmSpec& spec, const Seating& team,
                                  const LatencyMap& map);

/// The model's lower bound on any barrier of this team, or nothing if members share a CPU.
std::optional<double> bound_ns(const Seating& team, const LatencyMap& map);

}  // namespace barrier_bench::internal

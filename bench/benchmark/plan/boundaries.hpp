// Where a growing team outgrows a part of the machine, which explains the steps in a curve.
#pragma once

#include <map>

#include "runtime/machine/topology.hpp"

namespace barrier_bench::internal {

/// The most ranks that stay in one "L3", "NUMA node" or "package", and that need no "second
/// threads". A limit that the ranks never pass, or pass at once, is left out.
using Boundaries = std::map<std::string, int>;

/// The boundaries for ranks that take `cpus` in this order.
Boundaries boundaries_of(const Topology& topology, const std::vector<int>& cpus);

}  // namespace barrier_bench::internal

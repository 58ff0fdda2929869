#pragma once

#include "runtime/machine/topology.hpp"

namespace barrier_bench::internal {

/// Reads an hwloc XML file or a synthetic description. Throws an Error that names it.
Topology load_topology(const std::string& source);

}  // namespace barrier_bench::internal

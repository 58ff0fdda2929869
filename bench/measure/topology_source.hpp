#pragma once

#include "runtime/topology.hpp"

namespace barrier_bench {

/// Reads an hwloc XML file or a synthetic description. Throws an Error that names it.
Topology load_topology(const std::string& source);

}  // namespace barrier_bench

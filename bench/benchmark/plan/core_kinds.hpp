// Telling performance cores from efficiency cores.
#pragma once

#include <array>

#include "runtime/machine/topology.hpp"

namespace barrier_bench::internal {

enum class CoreKind { performance, efficiency };
inline constexpr std::array core_kind_names{"performance", "efficiency"};

/// The CPUs of efficiency cores. There are none if all cores are of one design.
CpuSet efficiency_cpus(const Topology& topology);

}  // namespace barrier_bench::internal

// Finds out where the launched ranks are, and where each placement puts them.
#pragma once

#include "benchmark/launch/home.hpp"
#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// Collective. Tries out each of `placements`, and throws on all ranks.
///
/// With an `imagined` machine, the barriers take each host for that, and `filter` speaks of it. The
/// ranks stay on this one's CPUs.
Machine survey(const Communicators& world, const Home& home,
               const std::vector<Placement>& placements, const CpuFilter& filter,
               const std::optional<Topology>& imagined);

}  // namespace barrier_bench::internal

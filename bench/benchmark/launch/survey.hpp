// Finds out where the launched ranks are, and where each placement puts them.
#pragma once

#include "benchmark/launch/home.hpp"
#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

/// Collective. Tries out each of `placements`, and throws on all ranks.
///
/// With an `imagined` machine, the barriers are built as if each host had that topology, and
/// `filter` names CPUs of that topology. The ranks still run on the real CPUs.
Machine survey(const Communicators& world, const Home& home,
               const std::vector<Placement>& placements, const CpuFilter& filter,
               const std::optional<Topology>& imagined);

}  // namespace barrier_bench::internal

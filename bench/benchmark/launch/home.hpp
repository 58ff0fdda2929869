// A page lives on the NUMA node where it was first touched, and MPI_Init touches the library's
// buffers. So a rank moves to its node before that, and is given its core afterwards.
#pragma once

#include "benchmark/plan/placement.hpp"

namespace barrier_bench::internal {

/// Where a rank starts MPI.
struct Home {
  Topology topology;
  /// The hwloc variable that gave `topology`, if that does not describe this machine.
  std::string false_from{};
  /// The CPUs that the launcher gave the rank, and those of them on which it starts MPI.
  CpuSet mask{};
  CpuSet cpus{};
};

/// Whether `stated` has no CPU that `real` lacks, and groups the allowed ones as `real` does.
bool describes(const Topology& stated, const Topology& real);

/// The CPUs of `mask`, or of the filter, on the NUMA node where `placement` will put this rank, as
/// far as a rank can tell that does not know the others' masks.
CpuSet home_cpus(const Topology& topology, const CpuSet& mask, const CpuFilter& filter,
                 Placement placement, int rank_on_host);

/// Confines this thread to home_cpus(), and takes along the pages that it has by now. It changes
/// the environment for a moment, so no other thread may run yet.
Home move_home(const CpuFilter& filter, Placement placement, int rank_on_host);

}  // namespace barrier_bench::internal

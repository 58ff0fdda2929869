// Where the ranks of a communicator really are, read back from the system.
#pragma once

#include <mpi.h>

#include "runtime/topology.hpp"

namespace barrier_bench {

struct Survey {
  /// For each rank: the lowest rank with the same host name, the CPUs that it may run on, and the
  /// one that it was on.
  std::vector<int> hosts;
  std::vector<CpuSet> bindings;
  std::vector<int> cpus;
  std::vector<Path> paths;
  std::vector<std::string> level_names;

  /// Both speak of the first `ranks` ranks.
  [[nodiscard]] Locality locality(int ranks) const;
  [[nodiscard]] bool oversubscribed(int ranks) const;
};

/// Collective. `node` is the same number on the ranks that can share memory with this one.
Survey survey(MPI_Comm communicator, int node, const Topology& topology);

/// Collective. The lowest rank of `communicator` in `node`, which is a part of it.
int node_leader(MPI_Comm communicator, MPI_Comm node);

}  // namespace barrier_bench

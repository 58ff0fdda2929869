// Where a group of ranks sit: read back from the system, or imagined on some machine.
#pragma once

#include "runtime/machine/communicators.hpp"
#include "runtime/machine/topology.hpp"

namespace barrier_bench::internal {

/// All that one rank knows of another.
struct Seat {
  int rank;
  /// The CPU that it was on when it was asked.
  int cpu;
  /// The lowest rank that can share memory with it, and its place among all of those.
  int node = 0;
  int place_in_node = 0;
  bool pinned = true;
  /// True if the lower ranks leave it no CPU of its own.
  bool shares_cpu = false;
};

/// The seats of a group of ranks. Member i has `seats[i]`, and is rank i in `locality`.
struct Seating {
  Seating(std::vector<Seat> all_seats, Locality levels);

  [[nodiscard]] int size() const { return static_cast<int>(seats.size()); }
  /// The index of `rank` among the members, if it is one.
  [[nodiscard]] std::optional<int> member(int rank) const;
  /// The seating of these members alone.
  [[nodiscard]] Seating among(const std::vector<int>& members) const;

  std::vector<Seat> seats;
  Locality locality;
  /// The remaining fields follow from the seats.
  std::vector<int> ranks;
  std::vector<int> cpus;
  int nodes;
  bool pinned;
  bool oversubscribed;
};

/// Where the calling thread is.
struct Position {
  static Position in(const Topology& topology, int rank);
  /// Finds the position without hwloc and in microseconds, from a few of the kernel's files below
  /// `root`.
  static Position from_kernel(int rank);
  static Position from_kernel(const CpuSet& binding, unsigned numa_node, int rank,
                              const std::string& root);

  /// The CPUs that it may run on.
  CpuSet binding;
  Path path;
  std::vector<std::string> level_names;
  int cache_line_bytes = Level().cache_line_bytes;
};

/// Collective over `group`, which is all of `ranks` or their node. Only those of `host`, a part of
/// `group`, can take each other's CPUs, so only they see each other's bindings.
Seating locate_ranks(const Communicators& ranks, MPI_Comm group, MPI_Comm host,
                     const Position& mine);
/// Ranks of one host that each stay on one of `cpus`. Without a topology, all are equally near.
Seating pinned_to(const Topology* topology, const std::vector<int>& cpus);

/// The numbers 0 to `count` - 1.
std::vector<int> first_ranks(int count);
/// "rank 3", "ranks 0-3,8".
std::string name_ranks(const std::vector<int>& ranks);
int count_different(const std::vector<int>& numbers);

/// The CPUs that the calling thread may run on.
CpuSet binding_from_kernel();

}  // namespace barrier_bench::internal

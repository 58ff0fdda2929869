// How a group of ranks talk among themselves, and which of them can share memory.
#pragma once

#include <algorithm>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

/// The communicators of all ranks, of this node and of the nodes' leaders. Making them is
/// collective, and blocks.
class Communicators {
 public:
  /// For the ranks of `parent`, of which it keeps nothing. Throws on all ranks.
  ///
  /// MPI says which ranks share a node. But some builds call every rank a node, and then those that
  /// see the same /dev/shm make one, unless BARRIER_BENCH_NODES is `mpi`.
  explicit Communicators(MPI_Comm parent);
  /// For `members` whose nodes are known. `node` is a number for this rank's.
  Communicators(Communicator members, int nodes, int node);
  /// For ranks of one node, with no communicator of their own. `theirs` must outlast each use.
  static Communicators borrowing(MPI_Comm theirs);

  [[nodiscard]] MPI_Comm all() const { return nodes_ > 1 ? all_.get() : node(); }
  [[nodiscard]] MPI_Comm node() const { return node_ ? node_.get() : borrowed_; }
  /// Null but on the first rank of each of several nodes.
  [[nodiscard]] MPI_Comm leaders() const { return leaders_.get(); }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int nodes() const { return nodes_; }
  /// The count of nodes as MPI reports it, which may be higher.
  [[nodiscard]] int nodes_by_mpi() const { return nodes_by_mpi_; }
  /// The ranks of this node, in order.
  [[nodiscard]] const std::vector<int>& neighbours() const { return neighbours_; }
  [[nodiscard]] bool is_neighbour(int rank) const {
    return std::ranges::binary_search(neighbours_, rank);
  }

 private:
  Communicators() = default;
  void find_leaders_and_neighbours();

  Communicator all_;
  Communicator node_;
  Communicator leaders_;
  MPI_Comm borrowed_ = MPI_COMM_NULL;
  int rank_ = 0;
  int nodes_ = 1;
  int nodes_by_mpi_ = 1;
  std::vector<int> neighbours_;
};

/// A random number, and the name of a file in /dev/shm that is made from it.
std::uint64_t unguessable_token();
std::string shared_memory_name(std::uint64_t token);

}  // namespace barrier_bench::internal

// The one way from a name to a running barrier. The benchmark, the API and the drop-in all take
// it, so that what is timed is what is handed over.
#pragma once

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/machine/progress.hpp"
#include "runtime/machine/rank_locations.hpp"
#include "runtime/shm/segment.hpp"

namespace barrier_bench::internal {

/// The private communicators of a team.
struct TeamCommunicators {
  /// Collective over `members`. On several nodes it blocks.
  TeamCommunicators(Communicator members, const Seating& team);

  [[nodiscard]] MPI_Comm in_node() const { return node ? node.get() : all.get(); }

  Communicator all;
  /// Only on several nodes; `leaders` only on the first member of each.
  Communicator node;
  Communicator leaders;
};

/// Over `shm` on several nodes, the algorithm runs inside each node, and the library joins those.
class Assembler {
 public:
  /// Prepares `spec` for one member of a team, without communication. Throws as
  /// AlgorithmSpec::prepare() does, and Error if the barrier lacks that form. `team` must outlive
  /// it.
  Assembler(const AlgorithmSpec& spec, Transport transport, const Seating& team, int member,
            Form form);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;

  /// What this rank's zone must hold.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] Choice choice() const { return prepared_->choice(); }

  /// Collective. Over `shm` the barrier lies `offset` bytes into the members' zones of `memory`. A
  /// waiter calls `meanwhile` now and then. The barrier may not outlive this.
  std::unique_ptr<Barrier> build(
      const TeamCommunicators& communicators, Wait wait, const std::optional<Segment>& memory,
      std::size_t offset = 0, const std::function<void()>& meanwhile = [] {});

 private:
  std::unique_ptr<Barrier> build_levels(const BuildContext& context,
                                        const TeamCommunicators& communicators, Word& released);

  Transport transport_;
  Form form_;
  const Seating& team_;
  /// Over `shm`, of the members on this node.
  std::vector<int> zones_;
  Locality locality_;
  std::unique_ptr<PreparedBarrier> prepared_;
  /// Over `mpi`, so that one barrier's stray messages harm no other.
  Communicator own_;
  ProgressEngine engine_;
};

}  // namespace barrier_bench::internal

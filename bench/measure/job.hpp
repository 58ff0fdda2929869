// The launched ranks: where they are, and moving them to where a case wants them.
#pragma once

#include <map>

#include "measure/plan.hpp"
#include "options.hpp"
#include "runtime/mpi.hpp"

namespace barrier_bench {

class Job {
 public:
  /// Collective. Tries out each of `placements`, and throws on all ranks.
  Job(const Options& options, const std::vector<Placement>& placements);

  /// All ranks, for orders and replies only.
  [[nodiscard]] MPI_Comm world() const { return world_.get(); }
  [[nodiscard]] MPI_Comm node() const { return node_.get(); }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(node_of_.size()); }
  [[nodiscard]] bool shares_memory_with(int rank) const {
    return node_of_[rank] == node_of_[rank_];
  }
  [[nodiscard]] std::uint32_t seed() const { return seed_; }

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  /// The CPUs of this host that the job was given.
  [[nodiscard]] const CpuSet& given_cpus() const { return given_cpus_; }
  /// Ranks that did not end up where they were sent.
  [[nodiscard]] const std::vector<int>& misplaced_ranks() const { return misplaced_ranks_; }

  void move_to(Placement placement);

 private:
  void try_out(Placement placement, const CpuSet& usable, const Survey& launched);

  Communicator world_;
  Communicator node_;
  int rank_;
  std::vector<int> node_of_;
  std::uint32_t seed_;
  Topology topology_;
  Machine machine_;
  CpuSet given_cpus_;
  std::vector<int> misplaced_ranks_;
  std::map<Placement, CpuSet> my_cpus_;
  Placement current_ = Placement::launcher;
};

}  // namespace barrier_bench

// What every rank does, rank 0 too: it carries out one order after the other.
#pragma once

#include "benchmark/measure/barrier_cache.hpp"
#include "benchmark/measure/launch_memory.hpp"
#include "benchmark/measure/prepared_cases.hpp"
#include "benchmark/measure/team_communicators.hpp"
#include "runtime/machine/progress.hpp"

namespace barrier_bench::internal {

class Worker {
 public:
  /// Collective, as is destroying it. Prepares all cases and their memory, and throws on all ranks.
  /// Those of this rank's cases that cannot run are ruled out in `log`.
  Worker(const Communicators& world, const Machine& machine, SampleLog& log, const Library& library,
         const PvarReader& pvars);

  [[nodiscard]] ControlBlock control_block() const { return memory_.control_block(); }

  /// Returns one reply, or for a barrier among threads one for each rank of this rank's team.
  std::vector<Reply> perform(const Order& order);

 private:
  /// Binds this rank where `placement` puts it, unless it is there already.
  void move_to(Placement placement);
  std::unique_ptr<Barrier> build_barrier(const Order& order);
  Reply run_case(const Order& order);
  std::vector<Reply> run_on_threads(const Order& order);
  /// Does the part of `rank`, which is this rank or one that the calling thread stands in for.
  Reply check_or_time(const Order& order, Barrier& barrier, int rank) const;
  /// Returns what `rank` saw go wrong, if anything.
  std::string check(const Order& order, Barrier& barrier, const Batch& batch, int rank) const;

  const Communicators& world_;
  const Machine& machine_;
  const Plan& plan_;
  const Library& library_;
  const PvarReader& pvars_;
  std::optional<Placement> placement_;
  /// The speed of compute() on rank 0, so that all ranks do the same work.
  double steps_per_ns_;
  ProgressEngine engine_;
  PreparedCases cases_;
  TeamCommunicators communicators_;
  LaunchMemory memory_;
  /// The barriers are the last member, since they use the others.
  BarrierCache barriers_;
};

}  // namespace barrier_bench::internal

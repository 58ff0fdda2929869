// What every rank does, rank 0 too: build a case's barrier and carry out an order on it.
#pragma once

#include "benchmark/launch/control_block.hpp"
#include "benchmark/measure/director.hpp"
#include "runtime/machine/progress.hpp"

namespace barrier_bench::internal {

class Worker {
 public:
  /// Collective. Proves the schedules and allocates all shared memory; throws on all ranks. Of this
  /// rank's cases, those that cannot run are ruled out in `log`.
  Worker(const Communicators& world, const Machine& machine, SampleLog& log, const Library& library,
         const PvarReader& pvars);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Collective.
  ~Worker();

  [[nodiscard]] ControlBlock control_block() const {
    return ControlBlock(control_memory_->zone(0));
  }

  /// One reply; or, among threads, one for each rank of this rank's team.
  std::vector<Reply> perform(const Order& order);

 private:
  void prepare(std::size_t index, CaseLog& log);
  void share_obstacle(CaseLog& log) const;
  void connect(const TeamSet& team_set, std::size_t team_count);
  [[nodiscard]] const Communicators& communicators(const TeamSet& team_set,
                                                   std::size_t team_count) const;
  void move_to(Placement placement);
  void skip_what_does_not_fit(SampleLog& log);
  void allocate_memory();
  Barrier& barrier_for(const Order& order, const Communicators& team);
  LoopTime pass_line(const Order& order, const std::vector<int>& pair, int home, int line);
  Reply core_to_core(const Order& order);
  Reply map_pair(const Order& order);
  Reply run_case(const Order& order);
  std::vector<Reply> run_on_threads(const Order& order);
  Reply check_or_time(const Order& order, Barrier& barrier, int rank) const;

  const Communicators& world_;
  const Machine& machine_;
  std::optional<Placement> placement_;
  const Plan& plan_;
  const Library& library_;
  const PvarReader& pvars_;
  double steps_per_ns_;
  ProgressEngine engine_;
  /// By case. Those that differ only in their pattern share one, and so `tuned`'s choice.
  std::map<std::size_t, std::shared_ptr<Assembler>> assemblers_;
  std::map<std::string, std::shared_ptr<Assembler>> assemblers_by_name_;
  /// By how many teams share which ranks. This rank's team, if it has one.
  std::map<std::pair<std::size_t, std::vector<int>>, std::optional<Communicators>> communicators_;
  std::optional<Segment> control_memory_;
  std::map<Placement, std::optional<Segment>> barrier_memory_;
  /// By case, those over MPI. Freeing one may take all its ranks, so they stay to the end.
  std::map<std::size_t, std::unique_ptr<Barrier>> kept_barriers_;
  /// The others take turns in the same memory, so only the latest exists.
  std::unique_ptr<Barrier> barrier_;
  Order built_for_;
};

}  // namespace barrier_bench::internal

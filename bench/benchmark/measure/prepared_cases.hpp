// Makes each case ready on this rank, and finds out which ones cannot run.
#pragma once

#include "benchmark/measure/sample_log.hpp"
#include "benchmark/mpi_library/library.hpp"
#include "runtime/catalogue/assembler.hpp"

namespace barrier_bench::internal {

class PreparedCases {
 public:
  /// Collective, and throws on all ranks. Proves the schedules, and rules out in `log` those of
  /// this rank's cases that are wrong or cannot run.
  PreparedCases(const Communicators& world, const Machine& machine, const Library& library,
                SampleLog& log);

  /// The Assembler of a case that this rank runs, by the case's index in the plan.
  [[nodiscard]] Assembler& assembler(std::size_t index) const { return *by_case_.at(index); }
  /// The shared memory that the largest barrier needs of this rank.
  [[nodiscard]] std::size_t most_bytes() const;

 private:
  /// Prepares this rank's part in one case, or notes in `log` why the case cannot run.
  void prepare(std::size_t index, CaseLog& log);
  /// Collective. Rules a case out on all ranks if any has done so. Nodes and teams differ, so a
  /// schedule may fail its proof on one alone.
  void share_obstacle(CaseLog& log) const;
  /// Collective. One barrier that asks for too much must not keep the others from their memory.
  void skip_what_does_not_fit(SampleLog& log);

  const Communicators& world_;
  const Machine& machine_;
  const Library& library_;
  const Plan& plan_;
  /// Cases that differ only in their pattern share an Assembler, and so `tuned`'s choice.
  std::map<std::size_t, std::shared_ptr<Assembler>> by_case_;
  std::map<std::string, std::shared_ptr<Assembler>> by_barrier_name_;
};

}  // namespace barrier_bench::internal

// Times candidates on the ranks' real CPUs. Each method that takes a BuildContext is collective.
#pragma once

#include "runtime/tuning/race.hpp"

namespace barrier_bench::internal {

inline bool is_mpi_barrier(const AlgorithmSpec& spec) {
  return spec.algorithm->name == "mpi-barrier";
}

class Trials {
 public:
  /// `locality` must outlive it.
  Trials(int rank, const Locality& locality) : rank_(rank), locality_(locality) {}

  /// The bytes that a rank's zone must hold.
  [[nodiscard]] std::size_t bytes() const { return room() + addresses * address_bytes(); }

  /// Removes from `list` the barriers that some rank cannot build, or has no room for. Returns
  /// their names.
  std::vector<std::string> drop_what_cannot_run(std::vector<AlgorithmSpec>& list,
                                                const BuildContext& context);
  /// The function with which a race times its trials. The race's clock starts now. `context` must
  /// outlive the result.
  RunTrial timer(const BuildContext& context);
  /// Runs the loop `trial` at each address, and returns the fastest address.
  int best_address(const AlgorithmSpec& spec, const BuildContext& context, const Trial& trial);
  /// Builds a candidate on the words at one of the trials' addresses.
  std::unique_ptr<Barrier> build(const AlgorithmSpec& spec, BuildContext context, int address);

 private:
  /// The bytes that one candidate may take, and those from one address to the next.
  [[nodiscard]] std::size_t room() const { return std::size_t{128} * default_padding(locality_); }
  [[nodiscard]] std::size_t address_bytes() const {
    return std::size_t{2} * default_padding(locality_);
  }

  PreparedBarrier& prepared(const AlgorithmSpec& spec);
  /// Builds a candidate inside a ProgramBarrier, if the winner will run inside one.
  std::unique_ptr<Barrier> build_as_in_use(const AlgorithmSpec& spec, BuildContext context,
                                           int address);

  int rank_;
  const Locality& locality_;
  /// The prepared candidates, by their names without `poll`.
  std::map<std::string, std::unique_ptr<PreparedBarrier>> prepared_;
};

}  // namespace barrier_bench::internal

// Times candidates on the ranks' real CPUs. All that takes a BuildContext is collective.
#pragma once

#include "runtime/tuning/race.hpp"

namespace barrier_bench::internal {

inline bool is_librarys(const AlgorithmSpec& spec) { return spec.algorithm->name == "mpi-barrier"; }

class Trials {
 public:
  /// `locality` must outlive it.
  Trials(int rank, const Locality& locality) : rank_(rank), locality_(locality) {}

  /// Of a rank's zone.
  [[nodiscard]] std::size_t bytes() const { return room() + addresses * address_bytes(); }

  /// Takes those out that some rank cannot build, or has no room for. Returns their names.
  std::vector<std::string> drop_what_cannot_run(std::vector<AlgorithmSpec>& list,
                                                const BuildContext& context);
  /// Its clock starts now. `context` must outlive it.
  RunTrial runner(const BuildContext& context);
  /// Runs the loop `trial` at each address, and returns the fastest address.
  int best_address(const AlgorithmSpec& spec, const BuildContext& context, const Trial& trial);
  std::unique_ptr<Barrier> build(const AlgorithmSpec& spec, BuildContext context, int address);

 private:
  /// What a candidate may take, and how far apart its addresses are.
  [[nodiscard]] std::size_t room() const { return std::size_t{128} * default_padding(locality_); }
  [[nodiscard]] std::size_t address_bytes() const {
    return std::size_t{2} * default_padding(locality_);
  }

  PreparedBarrier& prepared(const AlgorithmSpec& spec);
  std::unique_ptr<Barrier> build_as_in_use(const AlgorithmSpec& spec, BuildContext context,
                                           int address);

  int rank_;
  const Locality& locality_;
  /// By name without `poll`.
  std::map<std::string, std::unique_ptr<PreparedBarrier>> prepared_;
};

}  // namespace barrier_bench::internal

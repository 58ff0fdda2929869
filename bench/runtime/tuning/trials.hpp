// Times candidates on the ranks' real CPUs. All that takes a BuildContext is collective.
#pragma once

#include "runtime/tuning/race.hpp"

namespace barrier_bench::internal {

class Trials {
 public:
  /// `locality` must outlive it.
  Trials(int rank, const Locality& locality) : rank_(rank), locality_(locality) {}

  /// What a candidate may take of a rank's zone, and how far apart its addresses are.
  static constexpr std::size_t room = 128 * std::size_t{default_padding};
  static constexpr std::size_t address_bytes = 256;
  /// Beyond all those lies the yardstick, with a flag for each doubling of the ranks.
  static constexpr int yardstick_address = addresses + room / address_bytes;
  static constexpr std::size_t bytes =
      yardstick_address * address_bytes + 16 * std::size_t{default_padding};

  /// Returns the names of those.
  std::vector<std::string> drop_what_does_not_fit(std::vector<AlgorithmSpec>& list,
                                                  const BuildContext& context);
  /// Its clock starts now. `context` must outlive it.
  RunTrial runner(const BuildContext& context);
  int best_address(const AlgorithmSpec& spec, const BuildContext& context);
  std::unique_ptr<Barrier> build(const AlgorithmSpec& spec, BuildContext context, int address);

 private:
  PreparedBarrier& prepared(const AlgorithmSpec& spec);

  int rank_;
  const Locality& locality_;
  /// By name without `poll`.
  std::map<std::string, std::unique_ptr<PreparedBarrier>> shapes_;
};

/// Collective. From a few dozen barriers in a row, and not thrown off by an interrupt.
double time_briefly(Barrier& barrier, MPI_Comm ranks);

}  // namespace barrier_bench::internal

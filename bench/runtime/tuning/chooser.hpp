// Chooses a barrier for `tuned`, and an address for it. Reviews decide when.
#pragma once

#include "runtime/tuning/candidates.hpp"

namespace barrier_bench::internal {

/// The time of the barrier in use, and of MPI_Barrier. The latter is zero where it is no candidate.
struct BarrierTimes {
  double own_ns = 0;
  double library_ns = 0;
};

/// Each method that is not const is collective, and overwrites the memory of the latest context.
class Chooser {
 public:
  /// `locality` must outlive it.
  Chooser(int rank, const Locality& locality, Effort effort)
      : locality_(locality),
        effort_(effort),
        trials_(rank, locality),
        candidates_(locality, effort) {}

  [[nodiscard]] std::size_t bytes() const { return trials_.bytes(); }
  [[nodiscard]] bool has_chosen() const { return !winners_.empty(); }
  [[nodiscard]] Choice choice() const;

  /// Sets the memory and ranks on which later calls build and time barriers.
  void move_to(const BuildContext& context) { context_ = context; }
  /// Times nothing: takes the first stored winner that can run, or else the first choice.
  void start();
  BarrierTimes time_barriers();
  /// Races earlier finalists, the library, and as many candidates as fit. Then finds an address.
  void race_for(double budget_ns);
  /// Times the winner at each address, and keeps the best. That takes at most about a fifth of
  /// `budget_ns`.
  void find_best_address(double budget_ns);

  std::unique_ptr<Barrier> build() { return trials_.build(winners_.front(), context_, address_); }

 private:
  [[nodiscard]] Usage use() const { return {context_.form, context_.waiting.spins()}; }
  [[nodiscard]] bool spins_back_to_back() const {
    return internal::spins_back_to_back(locality_, use());
  }
  /// MPI_Barrier may spin for ever, so it is no candidate when the user asked for naps.
  [[nodiscard]] bool races_library() const {
    return spins_back_to_back() && context_.waiting.wait != Wait::nap;
  }
  /// Takes the first winner from the tuning file that all ranks can run. Returns false if there is
  /// none.
  bool take_stored();

  const Locality& locality_;
  Effort effort_;
  Trials trials_;
  Candidates candidates_;
  BuildContext context_;
  AlgorithmSpec library_ = Catalogue().parse_one("mpi-barrier");

  /// The barrier in use, and then those that came close.
  std::vector<AlgorithmSpec> winners_;
  Choice::Source source_ = Choice::Source::first_choice;
  int address_ = 0;
  std::optional<BarrierTimes> times_;
};

}  // namespace barrier_bench::internal

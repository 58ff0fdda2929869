// The barriers that `tuned` may race, and how far its races have come through them.
#pragma once

#include <set>

#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "runtime/tuning/trials.hpp"

namespace barrier_bench::internal {

/// Ranks that spin in a whole barrier. Otherwise polls, addresses and late arrivals are lost in the
/// time of the work or of the scheduler.
inline bool spins_back_to_back(const Locality& locality, Use use) {
  return ranks_in(locality) > 1 && use.spins && use.form == Form::whole;
}

class Candidates {
 public:
  /// `locality` must outlive it.
  Candidates(const Locality& locality, Effort effort) : locality_(locality), effort_(effort) {}

  /// Collective. Lists them at first, and once more when a budget has room for the model's search.
  void list_for(double budget_ns, Use use, Trials& trials, const BuildContext& context);

  /// From where the last race stopped. Those that are among `seeded` race anyway, and are left out.
  std::vector<const AlgorithmSpec*> next_field(const std::vector<AlgorithmSpec>& seeded);
  void note_tried(const AlgorithmSpec* candidate);

  /// Fills in `tried` and `left_out`.
  void report_in(Choice& choice) const;

 private:
  const Locality& locality_;
  Effort effort_;
  std::vector<AlgorithmSpec> all_;
  /// Some rank cannot build these, or has no room for them.
  std::vector<std::string> unfit_;
  bool has_searched_ = false;
  std::set<const AlgorithmSpec*> tried_;
  std::size_t next_ = 0;
};

}  // namespace barrier_bench::internal

// The barriers that `tuned` may race, and how far its races have come through them.
#pragma once

#include <set>

#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "runtime/tuning/trials.hpp"

namespace barrier_bench::internal {

/// Whether several ranks spin in a whole barrier. Only then is it worth timing polls, addresses and
/// late arrivals, which are otherwise lost in the time of the work or of the scheduler.
inline bool spins_back_to_back(const Locality& locality, Usage use) {
  return ranks_in(locality) > 1 && use.spins && use.form == Form::whole;
}

class Candidates {
 public:
  /// `locality` must outlive it.
  Candidates(const Locality& locality, Effort effort) : locality_(locality), effort_(effort) {}

  /// Collective. Makes the list at the first call, and once more when `budget_ns` has room for the
  /// model's search.
  void list_for(double budget_ns, Usage use, Trials& trials, const BuildContext& context);

  /// All candidates, beginning where the last race stopped. Those among `seeded` race anyway, and
  /// are left out.
  std::vector<const AlgorithmSpec*> next_entrants(const std::vector<AlgorithmSpec>& seeded);
  void note_tried(const AlgorithmSpec* candidate);

  /// Fills in `tried` and `left_out`.
  void report_in(Choice& choice) const;

 private:
  const Locality& locality_;
  Effort effort_;
  std::vector<AlgorithmSpec> all_;
  /// The names of barriers that some rank cannot build, or has no room for.
  std::vector<std::string> unfit_;
  bool has_searched_ = false;
  std::set<const AlgorithmSpec*> tried_;
  std::size_t next_ = 0;
};

}  // namespace barrier_bench::internal

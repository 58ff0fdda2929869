// A review is a stop between two barriers at which `tuned` may choose again. This decides when the
// reviews are, and how long each may take.
#pragma once

#include "runtime/tuning/chooser.hpp"

namespace barrier_bench::internal {

class Reviews {
 public:
  Reviews(int ranks, Effort effort) : ranks_(ranks), effort_(effort) {}

  /// Collective. Makes the first choice, with a race if `tuning` asks for one at once.
  void start(Chooser& chooser, const Tuning& tuning);
  /// Collective. Holds the review that is due, with a race if enough time has been earned.
  void hold(Chooser& chooser);

  /// How many barriers pass before the next review. Zero means never.
  [[nodiscard]] std::uint64_t barriers_until_next() const;

 private:
  enum class Next { nothing, address, race_if_earned, race };

  int ranks_;
  Effort effort_;
  Next next_ = Next::nothing;
  RaceBudget budget_ = RaceBudget::settled();
};

}  // namespace barrier_bench::internal

// Decides when `tuned` chooses, at its start and again later, and how long that may take.
#pragma once

#include "runtime/tuning/chooser.hpp"

namespace barrier_bench::internal {

class Reviews {
 public:
  Reviews(int ranks, Effort effort) : ranks_(ranks), effort_(effort) {}

  /// Both are collective.
  void start(Chooser& chooser, const Tuning& tuning);
  void hold(Chooser& chooser);

  /// Zero for never.
  [[nodiscard]] std::uint64_t barriers_until_next() const;

 private:
  enum class Next { nothing, address, race_if_earned, race };

  int ranks_;
  Effort effort_;
  Next next_ = Next::nothing;
  Budget budget_ = Budget::settled();
};

}  // namespace barrier_bench::internal

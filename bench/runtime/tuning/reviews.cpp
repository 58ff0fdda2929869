#include "runtime/tuning/reviews.hpp"

namespace barrier_bench::internal {

void Reviews::start(Chooser& chooser, const Tuning& tuning) {
  chooser.start();
  if (ranks_ == 1) return;
  if (chooser.choice().source == Choice::Source::file) {
    next_ = Next::address;
    return;
  }
  switch (tuning.races) {
    case Tuning::Races::once:
      return chooser.race_for(effort_.for_ranks(ranks_));
    case Tuning::Races::at_once_and_when_earned:
      next_ = Next::race_if_earned;
      return chooser.race_for(effort_.for_ranks(ranks_));
    case Tuning::Races::when_earned:
    case Tuning::Races::at_each_review:
      next_ = tuning.races == Tuning::Races::when_earned ? Next::race_if_earned : Next::race;
      budget_ = RaceBudget(tuning.first_review);
  }
}

void Reviews::hold(Chooser& chooser) {
  const double least_ns = quick_effort.for_ranks(ranks_) / 2;
  if (next_ == Next::address) {
    next_ = Next::nothing;
    return chooser.find_best_address(least_ns);
  }
  const auto [own_ns, library_ns] = chooser.time_barriers();
  const double earned_ns = budget_.earn(own_ns, library_ns, least_ns);
  if (earned_ns > 0 || next_ == Next::race)
    chooser.race_for(std::clamp(earned_ns, least_ns, effort_.for_ranks(ranks_)));
}

std::uint64_t Reviews::barriers_until_next() const {
  // A stored winner is moved to its best address once so many barriers have paid for that.
  constexpr std::uint64_t barriers_before_moving = 512;
  if (next_ == Next::nothing) return 0;
  return next_ == Next::address ? barriers_before_moving : budget_.barriers_until_review();
}

}  // namespace barrier_bench::internal

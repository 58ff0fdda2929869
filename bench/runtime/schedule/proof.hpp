// Proves that a schedule is a barrier, by running it on paper.
#pragma once

#include "barrier_bench/error.hpp"
#include "barrier_bench/schedule.hpp"

namespace barrier_bench::internal {

class WrongBarrier : public Error {
 public:
  using Error::Error;
};

/// Every rank's schedule.
using TeamSchedule = std::vector<Schedule>;

/// Applies `rule` to each rank of `anyone`'s team. Throws Error past the limit on signals, and
/// WrongBarrier if `rule` throws.
TeamSchedule schedule_all_ranks(const std::function<Schedule(const Participant&)>& rule,
                                const Participant& anyone);

std::size_t count_signals(const TeamSchedule& schedule);

/// A signal and the await that meets it.
struct Link {
  int sender;
  int sending_step;
  int receiver;
};

struct Proof {
  /// For each rank, the link of each of its awaits, in the order of its schedule.
  std::vector<std::vector<Link>> awaited;
  /// For each rank and step, the longest chain of signals that leads up to the step.
  std::vector<std::vector<int>> depth_before{};
  /// The longest chain of signals.
  int depth = 0;
};

/// Shows that signals and awaits pair up, that nobody blocks, and that every exit follows every
/// entry. Otherwise throws a WrongBarrier that names two ranks.
///
/// One episode is enough: signals never block and each pair's stay in order, so the outcome does
/// not depend on timing, and nothing is left over for the next episode.
Proof prove(const TeamSchedule& schedule);

}  // namespace barrier_bench::internal

// One rank arrives late, in a rotation that goes on from sample to sample.
#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_late(Barrier& barrier, const Turn& turn) {
  const std::int64_t delay_ns = turn.values.at("delay_ns");
  return time_each_call(barrier, turn, [&](std::int64_t episode) {
    return (turn.round * turn.episodes + episode) % turn.team.size() == turn.member ? delay_ns : 0;
  });
}

const Register<PatternKind> late_pattern(timed_from_last_arrival("late", {"delay", 5000},
                                                                 run_late));

}  // namespace
}  // namespace barrier_bench::internal

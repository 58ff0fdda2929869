// One rank arrives late, in a rotation that goes on from sample to sample.
#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_late(Barrier& barrier, const Batch& batch) {
  return time_each_call(barrier, batch, [&](std::int64_t episode) {
    const auto late = (batch.round * batch.episodes + episode) % batch.team.size();
    return late == batch.member ? batch.delay_ns : 0;
  });
}

const Register<PatternKind> late_pattern(timed_from_last_arrival("late", {"delay", 5000},
                                                                 run_late));

}  // namespace
}  // namespace barrier_bench::internal

// Nothing between the barriers.
#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_back_to_back(Barrier& barrier, const Batch& batch) {
  return {time_batch(batch, [&] { barrier.wait(); })};
}

const Register<PatternKind> back_to_back_pattern({.name = "back-to-back", .run = run_back_to_back});

}  // namespace
}  // namespace barrier_bench::internal

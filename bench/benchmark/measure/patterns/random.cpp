// Each rank arrives after a random delay of its own.
#include <random>

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_random(Barrier& barrier, const Batch& batch) {
  std::seed_seq seeds{batch.seed, static_cast<std::uint32_t>(batch.round),
                      static_cast<std::uint32_t>(batch.member)};
  std::mt19937 random(seeds);
  std::uniform_int_distribution<std::int64_t> any_delay(0, batch.delay_ns);
  return time_each_call(barrier, batch, [&](std::int64_t) { return any_delay(random); });
}

const Register<PatternKind> random_pattern(timed_from_last_arrival("random", {"spread", 5000},
                                                                   run_random));

}  // namespace
}  // namespace barrier_bench::internal

// Each rank arrives after a random delay of its own.
#include <random>

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_random(Barrier& barrier, const Turn& turn) {
  std::seed_seq seeds{turn.seed, static_cast<std::uint32_t>(turn.round),
                      static_cast<std::uint32_t>(turn.member)};
  std::mt19937 random(seeds);
  std::uniform_int_distribution<std::int64_t> any_delay(0, turn.values.at("spread_ns"));
  return time_each_call(barrier, turn, [&](std::int64_t) { return any_delay(random); });
}

const Register<PatternKind> random_pattern(timed_from_last_arrival("random", {"spread", 5000},
                                                                   run_random));

}  // namespace
}  // namespace barrier_bench::internal

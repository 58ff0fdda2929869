// Before each barrier a rank computes, and writes to each cache line of some private memory.
#include <cmath>

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_work(Barrier& barrier, const Batch& batch) {
  const std::int64_t steps =
      std::llround(static_cast<double>(batch.values.at("time_ns")) * batch.steps_per_ns);
  const auto bytes = static_cast<std::size_t>(batch.values.at("bytes"));
  const auto line_bytes = static_cast<std::size_t>(cache_line_bytes(batch.team.locality));
  thread_local std::vector<unsigned char> memory;  // Kept, so that only one sample meets new pages.
  memory.resize(std::max(memory.size(), bytes));
  auto work = [&, state = std::uint64_t{1}, lines = memory.data()]() mutable {
    state = compute(state, steps);
    for (std::size_t offset = 0; offset < bytes; offset += line_bytes) ++lines[offset];
    asm volatile("" ::: "memory");
  };

  RankTimes times;
  // Whichever goes second finds warmer caches, so they take turns.
  for (const bool with_barrier : {batch.round % 2 == 0, batch.round % 2 != 0}) {
    barrier.wait();
    if (with_barrier) {
      times.loop = time_batch(batch, [&] {
        work();
        barrier.wait();
      });
    } else {
      times.readings = {std::llround(time_batch(batch, work).quiet_ns)};
    }
  }
  return times;
}

Reduced reduce_work(const std::vector<RankTimes>& ranks, std::int64_t episodes, PatternData& data) {
  std::int64_t alone_ns = 0;
  for (const RankTimes& rank : ranks) alone_ns = std::max(alone_ns, rank.readings.front());
  const LoopTime& loop = slowest_loop(ranks);
  data.by_sample.push_back((loop.quiet_ns - static_cast<double>(alone_ns)) /
                           static_cast<double>(episodes));
  return {loop};
}

const Register<PatternKind> work_pattern({
    .name = "work",
    .parameters = {{"time", 1000}, {"bytes", 0, {Scale::Of::bytes, 0, 1 << 30}}},
    .loops = 2,
    .run = run_work,
    .reduce = reduce_work,
    .figures = {{.key = "overhead_ns",
                 .heading = "over the work alone, ns",
                 .style = Figure::Style::time_per_call,
                 .interval_key = "overhead_ci_ns"}},
});

}  // namespace
}  // namespace barrier_bench::internal

// A rank arrives, computes, and only then waits. What an iteration takes beyond the work stays
// exposed.
#include <array>
#include <cmath>

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

enum Loop { alone, blocking, overlapped, loops };

RankTimes run_overlap(Barrier& whole, const Batch& batch) {
  SplittableBarrier& barrier = *whole.split_form();
  const std::int64_t tests = batch.values.at("tests");
  const std::int64_t steps = std::llround(static_cast<double>(batch.values.at("time_ns")) *
                                          batch.steps_per_ns / static_cast<double>(tests + 1));
  auto work = [&, state = std::uint64_t{1}](auto between_parts) mutable {
    for (std::int64_t left = tests; left > 0; --left) {
      state = compute(state, steps);
      between_parts();
    }
    state = compute(state, steps);
  };
  std::array<Stretches, loops> stretches;
  const auto time = [&](int loop, std::int64_t count) {
    const auto add = [&](auto body) {
      time_into(stretches.at(loop), batch.clock, count, batch.per_stretch, body);
    };
    if (loop == alone) return add([&] { work([] {}); });
    if (loop == blocking) {
      return add([&] {
        work([] {});
        barrier.wait();
      });
    }
    add([&] {
      bool passed = false;
      barrier.arrive();
      work([&] { passed = passed || barrier.test(); });
      if (!passed) barrier.complete();
    });
  };

  // The differences are smaller than a CPU's speed drifts in a millisecond, so the loops take
  // turns.
  const std::int64_t parts = std::clamp<std::int64_t>(batch.episodes / 32, 1, 32);
  for (std::int64_t part = 0; part < parts; ++part) {
    for (int place = 0; place < loops; ++place) {
      const auto loop = static_cast<int>((batch.round + part + place) % loops);
      barrier.wait();
      time(loop, (batch.episodes + part) / parts);
    }
  }
  const auto quiet_ns = [&](Loop loop) {
    return std::llround(stretches.at(loop).total().quiet_ns);
  };
  return {stretches[overlapped].total(), {quiet_ns(alone), quiet_ns(blocking)}};
}

Reduced reduce_overlap(const std::vector<RankTimes>& ranks, std::int64_t episodes,
                       PatternData& data) {
  const auto per_iteration_ns = [&](Loop loop) {
    std::int64_t ns = 0;
    for (const RankTimes& rank : ranks) ns = std::max(ns, rank.readings[loop]);
    return static_cast<double>(ns) / static_cast<double>(episodes);
  };
  const double iteration_ns = slowest_loop(ranks).quiet_ns / static_cast<double>(episodes);
  const double exposed_ns = data.by_sample.emplace_back(iteration_ns - per_iteration_ns(alone));
  if (const double cost_ns = per_iteration_ns(blocking) - per_iteration_ns(alone); cost_ns > 0)
    data.percent_by_sample.push_back(std::clamp(100 * (1 - exposed_ns / cost_ns), 0.0, 100.0));
  return {slowest_loop(ranks)};
}

const Register<PatternKind> overlap_pattern({
    .name = "overlap",
    .parameters = {{"time", 2000}, {"tests", 0, {Scale::Of::count, 0, 10'000}}},
    .form = Form::split,
    .loops = loops,
    .run = run_overlap,
    .reduce = reduce_overlap,
    .figures = {{.key = "overhead_ns",
                 .heading = "over the work alone, ns",
                 .style = Figure::Style::time_per_call,
                 .interval_key = "overhead_ci_ns"},
                {"overlap_percent", "hidden, %",
                 [](const PatternData& data) { return data.percent_by_sample; }}},
});

}  // namespace
}  // namespace barrier_bench::internal

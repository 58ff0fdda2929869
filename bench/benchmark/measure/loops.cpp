#include "benchmark/measure/loops.hpp"

#include <thread>

namespace barrier_bench::internal {
namespace {

/// Times each episode from its last entry to its last exit. Also notes in `data` how far apart the
/// exits were, in the episodes that noise did not hold up.
Reduced from_last_arrival(const std::vector<RankTimes>& ranks, std::int64_t episodes,
                          PatternData& data) {
  std::vector<std::int64_t> durations;
  std::vector<double> spreads;
  Stretches each_alone;
  for (std::int64_t episode = 0; episode < episodes; ++episode) {
    const EpisodeTimes passage = times_of_episode(ranks, episode);
    durations.push_back(passage.last_exit - passage.last_entry);
    each_alone.add(static_cast<double>(durations.back()));
    spreads.push_back(static_cast<double>(passage.last_exit - passage.first_exit));
  }
  const std::vector<bool> held_up = each_alone.held_up();
  double spread_ns = 0;
  for (std::int64_t episode = 0; episode < episodes; ++episode)
    spread_ns += held_up[episode] ? 0 : spreads[episode];
  data.by_sample.push_back(spread_ns / static_cast<double>(std::ranges::count(held_up, false)));
  return {each_alone.total(), std::move(durations)};
}

}  // namespace

void delay(Clock clock, std::int64_t nanoseconds, bool yield) {
  for (const std::int64_t end = clock() + nanoseconds; clock() < end;) {
    if (yield) std::this_thread::yield();
  }
}

double measure_steps_per_ns() {
  constexpr std::int64_t steps = 50'000;
  double fastest = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const std::int64_t start = now_ns();
    compute(1, steps);
    fastest = std::max(fastest, steps / (ns_since(start) + 1));
  }
  return fastest;
}

RankTimes time_each_call(Barrier& barrier, const Batch& batch,
                         const std::function<std::int64_t(std::int64_t)>& delay_ns) {
  std::vector<std::int64_t> delays(batch.episodes);
  for (std::int64_t episode = 0; episode < batch.episodes; ++episode)
    delays[episode] = delay_ns(episode);
  RankTimes times{.readings = std::vector<std::int64_t>(2 * batch.episodes)};
  const Clock clock = batch.clock;
  std::size_t episode = 0;
  times.loop = time_batch(batch, [&] {
    if (delays[episode] > 0) delay(clock, delays[episode], batch.team.oversubscribed);
    const std::int64_t entry = clock();
    barrier.wait();
    times.readings[2 * episode + 1] = clock();
    times.readings[2 * episode] = entry;
    // The timed barriers overwrite the readings of the warm-up.
    if (++episode == delays.size()) episode = 0;
  });
  return times;
}

EpisodeTimes times_of_episode(const std::vector<RankTimes>& ranks, std::int64_t episode) {
  EpisodeTimes passage;
  for (std::size_t member = 0; member < ranks.size(); ++member) {
    const std::int64_t entry = ranks[member].readings[2 * episode];
    const std::int64_t exit = ranks[member].readings[2 * episode + 1];
    passage.entry_before_last =
        std::max(passage.entry_before_last, std::min(entry, passage.last_entry));
    if (entry > passage.last_entry)
      std::tie(passage.last_entry, passage.last_member) = std::pair(entry, member);
    passage.first_exit = std::min(passage.first_exit, exit);
    passage.last_exit = std::max(passage.last_exit, exit);
  }
  return passage;
}

PatternKind timed_from_last_arrival(std::string name, const PatternParameter& delay,
                                    RankTimes (*run)(Barrier&, const Batch&)) {
  return {.name = std::move(name),
          .parameters = {delay},
          .times_each_call = true,
          .needs_shared_clock = true,
          .delay_key = delay.key(),
          .run = run,
          .reduce = from_last_arrival,
          .figures = {{.key = "exit_spread_ns",
                       .heading = "exit spread",
                       .style = Figure::Style::time_beside_percentiles}}};
}

}  // namespace barrier_bench::internal

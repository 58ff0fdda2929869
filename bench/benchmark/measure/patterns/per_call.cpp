// The clock is read around each call, as osu_barrier does. A sample is the slowest rank's mean.
#include <numeric>

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

RankTimes run_per_call(Barrier& barrier, const Batch& batch) {
  return time_each_call(barrier, batch, [](std::int64_t) { return 0; });
}

/// Notes for how long each rank kept the others waiting. Only a clear delay counts, since in some
/// barriers one healthy rank nearly always enters last, by about the barrier's own time.
void add_lateness(const std::vector<RankTimes>& ranks, std::int64_t episodes, PatternData& data) {
  constexpr int well_above = 5;
  std::vector<EpisodeTimes> passages(episodes);
  for (std::int64_t episode = 0; episode < episodes; ++episode)
    passages[episode] = times_of_episode(ranks, episode);
  const auto own_ns = [](const EpisodeTimes& each) { return each.last_exit - each.last_entry; };
  const auto middle = passages.begin() + (episodes - 1) / 2;
  std::ranges::nth_element(passages, middle, {}, own_ns);

  const double sample_ns = slowest_loop(ranks).whole_ns();
  data.lateness.resize(ranks.size());
  for (std::vector<double>& shares : data.lateness) shares.push_back(0);
  for (const EpisodeTimes& passage : passages) {
    const std::int64_t late_ns = passage.last_entry - passage.entry_before_last;
    if (late_ns <= well_above * own_ns(*middle)) continue;
    data.lateness[passage.last_member].back() += static_cast<double>(late_ns) / sample_ns;
  }
}

Reduced reduce_per_call(const std::vector<RankTimes>& ranks, std::int64_t episodes,
                        PatternData& data) {
  Reduced reduced{};
  data.by_member.resize(ranks.size());
  data.episodes += episodes;
  for (std::size_t member = 0; member < ranks.size(); ++member) {
    const std::vector<std::int64_t>& readings = ranks[member].readings;
    Stretches calls;
    for (std::size_t entry = 0; entry < readings.size(); entry += 2) {
      reduced.durations_ns.push_back(readings[entry + 1] - readings[entry]);
      calls.add(static_cast<double>(reduced.durations_ns.back()));
    }
    const LoopTime time = calls.total();
    data.by_member[member] += time.quiet_ns;
    // A rank does not see the hold-ups between its calls, but the others do, who wait for it.
    reduced.time = {std::max(reduced.time.quiet_ns, time.quiet_ns),
                    std::max(reduced.time.held_up_ns, time.held_up_ns)};
  }
  if (data.shares_a_clock && ranks.size() > 1) add_lateness(ranks, episodes, data);
  return reduced;
}

/// The mean of a total over the timed calls, as a figure with one value.
std::vector<double> per_call(const PatternData& data, double total_ns) {
  return {total_ns / static_cast<double>(data.episodes)};
}

std::vector<double> mean(const PatternData& data) {
  const std::vector<double>& totals = data.by_member;
  return per_call(data, std::accumulate(totals.begin(), totals.end(), 0.0) /
                            static_cast<double>(totals.size()));
}

std::vector<double> slowest_member(const PatternData& data) {
  return {static_cast<double>(std::ranges::max_element(data.by_member) - data.by_member.begin())};
}

/// The evidence that one rank is a straggler.
struct Blame {
  /// The samples in which a rank kept the others waiting for longer than timer ticks would.
  int samples = 0;
  /// The sum of their shares, but for the worst two: any rank is held up now and then.
  double cost = 0;
};

/// `shares` has, for each sample, the share of its time for which the rank kept the others waiting.
Blame blame_for(std::vector<double> shares) {
  std::erase_if(shares, [](double share) { return share < 0.03; });
  std::ranges::sort(shares);
  const auto kept = std::max<std::ptrdiff_t>(std::ssize(shares) - 2, 0);
  return {static_cast<int>(shares.size()),
          std::accumulate(shares.begin(), shares.begin() + kept, 0.0)};
}

/// The member that leads all others by far in both measures of Blame, if there is one.
std::vector<double> straggler(const PatternData& data) {
  std::vector<Blame> blames;
  std::ranges::transform(data.lateness, std::back_inserter(blames), blame_for);
  const auto worst = std::ranges::max_element(blames, {}, &Blame::cost);
  const auto rivals = [&](const Blame& other) {
    const double least_cost = 0.004 * static_cast<double>(data.lateness.front().size());
    return &other != &*worst &&
           (worst->cost < 2 * other.cost + least_cost || worst->samples < 2 * other.samples + 5);
  };
  if (blames.empty() || std::ranges::any_of(blames, rivals)) return {};
  return {static_cast<double>(worst - blames.begin())};
}

const Register<PatternKind> per_call_pattern({
    .name = "per-call",
    .times_each_call = true,
    .run = run_per_call,
    .reduce = reduce_per_call,
    .figures = {{"rank_min_ns", "rank means: min ns",
                 [](const PatternData& it) { return per_call(it, std::ranges::min(it.by_member)); },
                 Figure::Style::time_per_call},
                {"rank_mean_ns", "mean", mean, Figure::Style::time_per_call},
                {"rank_max_ns", "max",
                 [](const PatternData& it) { return per_call(it, std::ranges::max(it.by_member)); },
                 Figure::Style::time_per_call},
                {"slowest_rank", "", slowest_member, Figure::Style::member},
                {"straggler", "straggler", straggler, Figure::Style::member}},
});

}  // namespace
}  // namespace barrier_bench::internal

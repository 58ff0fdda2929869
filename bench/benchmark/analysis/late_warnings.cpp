// The warnings that can be given only once there are samples.
#include "benchmark/analysis/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "runtime/timing/late_arrival.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Says which thread of the ranks' own may have taken their CPU, and what to do about it.
std::string blame_own_threads(const Environment& environment) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : environment.variables) {
    const std::string plain = normalized(name);
    const bool starts_thread =
        plain.ends_with("async-progress") || plain.ends_with("progress-thread");
    if (starts_thread && value != "0") settings.push_back(name);
  }
  if (settings.empty()) {
    return "Another thread of the ranks' own took it, as of the MPI library, a profiler or a "
           "plug-in. Switch that thread off, or leave it a CPU";
  }
  return fmt::format(
      "The MPI library's own progress thread took it. Unset {}, or leave a CPU free for each "
      "rank's thread",
      fmt::join(settings, " and "));
}

/// Each CPU is judged by itself. Of hundreds, some CPU is taken away in nearly every sample.
void warn_of_preemption(Warnings& warnings, const Results& results) {
  CpuSet busy;
  CpuLoad sum;
  for (const auto& [cpu, load] : results.log->load_by_cpu) {
    if (load.preempted_samples < 3 || load.preempted_ns <= load.wall_ns / 10) continue;
    busy.push_back(cpu);
    sum.wall_ns += load.wall_ns;
    sum.preempted_ns += load.preempted_ns;
    sum.other_threads_ns += load.other_threads_ns;
  }
  const auto has_busy_cpu = [&](const TeamSet& team_set) {
    return !team_set.oversubscribed && !intersection(union_of({team_set.cpus}), busy).empty();
  };
  warn_of_team_sets(warnings, results.log->plan, "preempted", has_busy_cpu, [&](const TeamSet&) {
    return fmt::format(
        "{} {} lost {:.0f}% of the time. The figures leave that out, but not the caches and "
        "memory that it took. {}",
        busy.size() == 1 ? "the rank on CPU" : "the ranks on CPUs", format_cpus(busy),
        100 * sum.preempted_ns / sum.wall_ns,
        sum.other_threads_ns > sum.preempted_ns / 3
            ? blame_own_threads(results.environment)
            : "Something else is running there; stop it, or pick other CPUs with --cpus");
  });
}

/// Describes the rounds in which the machine ran at its fast (0) or slow (1) level.
std::string describe_level(const Group& group, std::size_t level) {
  const CaseResult* fastest = group.ranked.front();
  for (const CaseResult* result : group.ranked) {
    if (result->levels.empty()) continue;
    if (result->levels[level].median_ns < fastest->levels[level].median_ns) fastest = result;
  }
  const AtLevel& at = fastest->levels[level];
  return fmt::format("{:.0f} ns in {} rounds (the fastest case took {:.0f} ns)", at.core_to_core_ns,
                     at.rounds, at.median_ns);
}

void warn_of_speed_changes(Warnings& warnings, const Results& results) {
  Warning warning{"speed-changed", {}};
  for (const Group& group : groups_of(results)) {
    if (group.ranked.front()->levels.empty()) continue;
    if (warning.cases.empty()) {
      warning.message = fmt::format(
          "the machine changed speed during the run: at {} ranks the core-to-core latency was {} "
          "and {}. "
          "Times, ratios and ranking may differ between those parts; the JSON has both under "
          "`levels`. A virtual machine's CPUs may have been moved, or the clock rate changed; "
          "repeat launches with barrier-sweep",
          group.baseline->team_set->team_size(), describe_level(group, 0),
          describe_level(group, 1));
    }
    for (const CaseResult* result : group.ranked) warning.cases.push_back(result->planned->name);
  }
  if (!warning.cases.empty()) warnings.push_back(std::move(warning));
}

void warn_of_stalls(Warnings& warnings, const Results& results) {
  Warning warning{"stalled", {}};
  const auto describe = [&](const TeamSet& team_set, const NoiseLog& noise) {
    if (!warning.message.empty()) return;
    warning.message = fmt::format(
        "with {} spinning, one or another stood still for {:.0f}% of the time, and too often for "
        "anything to be timed in between. A virtual machine's CPUs may share real ones, or other "
        "processes or interrupts take the time. Use dedicated cores, or fewer ranks",
        counted(team_set.size(), "rank"), 100 * noise.share().value_or(0));
  };
  for (const Group& group : groups_of(results)) {
    if (!group.is_stalled()) continue;
    describe(*group.baseline->team_set, *group.baseline->noise);
    for (const CaseResult* result : group.ranked) warning.cases.push_back(result->planned->name);
  }
  // A map has no cases, and needs no more than the shortest stretches.
  const SampleLog& log = *results.log;
  for (std::size_t index = 0; log.cases.empty() && index < log.team_sets.size(); ++index) {
    if (log.team_sets[index].noise.chance_to_escape(least_hold_up_ns) < 0.5)
      describe(log.plan.team_sets[index], log.team_sets[index].noise);
  }
  if (!warning.message.empty()) warnings.push_back(std::move(warning));
}

void warn_of_short_delays(Warnings& warnings, const Results& results) {
  Warning warning{"short-delay", {}};
  double slowest_ns = 0;
  for (const CaseResult& result : results.cases) {
    const std::optional<std::int64_t>& delay_ns = result.log->delay_ns;
    if (!result.time_ns || !delay_ns || result.team_set->oversubscribed) continue;
    // Rare pauses and noise do not keep the others from waiting when the late rank comes.
    const double usual_ns = result.time_ns->median - result.pauses.ns;
    if (!result.escapes_noise ||
        static_cast<double>(*delay_ns) >= least_barriers_per_delay * usual_ns)
      continue;
    warning.cases.push_back(result.planned->name);
    slowest_ns = std::max(slowest_ns, result.time_ns->median);
  }
  if (warning.cases.empty()) return;
  warning.message = fmt::format(
      "in {}, such as {}, the delay is under three times the barrier's own time, so the others may "
      "not yet be waiting when the last rank arrives. Raise the pattern's delay or spread to "
      "{:.0f}us or more",
      counted(std::ssize(warning.cases), "case"), warning.cases.front(),
      std::ceil(delay_for(slowest_ns) / 1000));
  warnings.push_back(std::move(warning));
}

void warn_of_clock_cost(Warnings& warnings, const Results& results) {
  const double cost_ns = results.environment.timer_cost_ns;
  Warning warning{"clock-cost", {}};
  for (const CaseResult& result : results.cases) {
    // A pattern that times single calls always has a read in its figure, as its table says.
    if (!result.time_ns || result.planned->pattern.kind->times_each_call) continue;
    const double sample_ns = std::max(result.time_ns->median,
                                      static_cast<double>(results.log->plan.sampling.min_time_ns));
    if (cost_ns > sample_ns / 10) warning.cases.push_back(result.planned->name);
  }
  if (warning.cases.empty()) return;
  warning.message = fmt::format(
      "reading the clock takes {:.0f} ns, which is over a tenth of a sample of {} and is not "
      "subtracted. Raise --min-time",
      cost_ns, counted(std::ssize(warning.cases), "case"));
  warnings.push_back(std::move(warning));
}

}  // namespace

Warnings warnings_after(const Results& results) {
  Warnings warnings;
  if (results.environment.throttled_periods > 0) {
    warnings.push_back(
        {"throttled", fmt::format("the job was stopped {} times for using up its CPU quota, which "
                                  "lengthens samples. Raise the quota, or start fewer ranks",
                                  results.environment.throttled_periods)});
  }
  warn_of_preemption(warnings, results);
  warn_of_stalls(warnings, results);
  // Each of the three above would explain a core-to-core latency that changed.
  if (warnings.empty()) warn_of_speed_changes(warnings, results);
  warn_of_short_delays(warnings, results);
  warn_of_clock_cost(warnings, results);
  return warnings;
}

}  // namespace barrier_bench::internal

// What only the samples show.
#include "benchmark/analysis/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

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

void warn_of_preemption(Warnings& warnings, const Results& results) {
  Warning warning{"preempted", {}};
  std::size_t samples = 0;
  std::size_t preempted = 0;
  double lost_ns = 0;
  double own_threads_ns = 0;
  for (const CaseResult& result : results.cases) {
    if (result.team_set->oversubscribed) continue;
    const auto count = std::ranges::count_if(result.log->samples, &Sample::preempted);
    samples += result.log->samples.size();
    preempted += static_cast<std::size_t>(count);
    for (const Sample& sample : result.log->samples) {
      lost_ns += sample.preempted_ns;
      own_threads_ns += sample.other_threads_ns;
    }
    if (count > 0) warning.cases.push_back(result.planned->name);
  }
  if (preempted < 3 || preempted * 10 < samples) return;
  warning.message = fmt::format(
      "in {} of {} samples a rank lost over a tenth of its time. {}", preempted, samples,
      own_threads_ns > lost_ns / 3
          ? blame_own_threads(results.environment)
          : "Something else is running on these CPUs; stop it, or pick others with --cpus");
  warnings.push_back(std::move(warning));
}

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

void warn_of_stalls(Warnings& warnings, const SampleLog& log) {
  const auto share = [&](const TeamSet& team_set) {
    return stalled_share(log.team_sets[&team_set - log.plan.team_sets.data()]);
  };
  const auto stalled = [&](const TeamSet& team_set) { return share(team_set).has_value(); };
  warn_of_team_sets(warnings, log.plan, "stalled", stalled, [&](const TeamSet& team_set) {
    return fmt::format(
        "with {} spinning, a rank stood still for {:.0f}% of the time, though the kernel says that "
        "it "
        "ran. A virtual machine's CPUs may share real ones, or interrupts or signals take the "
        "time. Use dedicated cores, or fewer ranks",
        counted(team_set.size(), "rank"), 100 * share(team_set).value_or(0));
  });
}

void warn_of_short_delays(Warnings& warnings, const Results& results) {
  constexpr double well_above = 3;
  Warning warning{"short-delay", {}};
  double slowest_ns = 0;
  for (const CaseResult& result : results.cases) {
    const Pattern& pattern = result.planned->pattern;
    if (!result.time_ns || pattern.kind->delay_key.empty() || result.team_set->oversubscribed)
      continue;
    const auto delay_ns = static_cast<double>(pattern.values.at(pattern.kind->delay_key));
    if (delay_ns >= well_above * result.time_ns->median) continue;
    warning.cases.push_back(result.planned->name);
    slowest_ns = std::max(slowest_ns, result.time_ns->median);
  }
  if (warning.cases.empty()) return;
  warning.message = fmt::format(
      "in {}, such as {}, the delay is under three times the barrier's own time, so the others may "
      "not yet be waiting when the last rank arrives. Raise the pattern's delay or spread to "
      "{:.0f}us or more",
      counted(std::ssize(warning.cases), "case"), warning.cases.front(),
      std::ceil(well_above * slowest_ns / 1000));
  warnings.push_back(std::move(warning));
}

void warn_of_clock_cost(Warnings& warnings, const Results& results) {
  const double cost_ns = results.environment.timer_cost_ns;
  Warning warning{"clock-cost", {}};
  for (const CaseResult& result : results.cases) {
    if (!result.time_ns) continue;
    // A batch shares one clock read among all its barriers.
    const double between_reads_ns =
        result.planned->pattern.kind->stamps_calls
            ? result.time_ns->median
            : std::max(result.time_ns->median,
                       static_cast<double>(results.log->plan.sampling.min_time_ns));
    if (cost_ns > between_reads_ns / 10) warning.cases.push_back(result.planned->name);
  }
  if (warning.cases.empty()) return;
  warning.message = fmt::format(
      "reading the clock takes {:.0f} ns, which is over a tenth of the figure of {} and is "
      "not subtracted. Under back-to-back or work, with the default --min-time, it is negligible",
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
  warn_of_stalls(warnings, *results.log);
  // Each of the three above would explain a core-to-core latency that changed.
  if (warnings.empty()) warn_of_speed_changes(warnings, results);
  warn_of_short_delays(warnings, results);
  warn_of_clock_cost(warnings, results);
  return warnings;
}

}  // namespace barrier_bench::internal

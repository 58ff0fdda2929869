#include "benchmark/analysis/results.hpp"

#include <algorithm>
#include <cmath>

namespace barrier_bench::internal {
namespace {

using OfSample = std::function<std::optional<double>(const Sample&)>;

std::optional<Estimate> estimate(const std::vector<Sample>& samples, const OfSample& figure,
                                 int claims = 1) {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (const auto value = figure(sample)) values.push_back(*value);
  }
  return estimate_median(std::move(values), claims);
}

std::optional<double> median_of(const std::optional<Estimate>& estimate) {
  return estimate ? std::optional(estimate->median) : std::nullopt;
}

/// Pairs each sample with the baseline's of the same round, which cancels the drift they share.
OfSample speedup_over(const std::vector<Sample>& baseline) {
  return [&baseline](const Sample& sample) -> std::optional<double> {
    if (sample.round >= std::ssize(baseline) || sample.ns <= 0) return std::nullopt;
    return baseline[sample.round].ns / sample.ns;
  };
}

std::vector<AtLevel> at_levels(const std::vector<Sample>& samples, const TeamSetLog& machine,
                               const OfSample& speedup) {
  const std::vector<double>& core_to_core_ns = machine.core_to_core_ns;
  // Another process's load says nothing of the machine's speed.
  const auto counts = [&](int round) {
    return round < std::ssize(core_to_core_ns) && !machine.preempted_latency_rounds.contains(round);
  };
  std::vector<double> undisturbed_ns;
  for (int round = 0; round < std::ssize(core_to_core_ns); ++round) {
    if (counts(round)) undisturbed_ns.push_back(core_to_core_ns[round]);
  }
  const auto split = split_between_levels(undisturbed_ns);
  if (!split) return {};
  std::vector<AtLevel> levels;
  for (const bool slow : {false, true}) {
    std::vector<Sample> part;
    std::ranges::copy_if(samples, std::back_inserter(part), [&](const Sample& sample) {
      return counts(sample.round) && (core_to_core_ns[sample.round] > *split) == slow;
    });
    const auto time = estimate(part, &Sample::ns);
    const auto level =
        estimate(part, [&](const Sample& each) { return core_to_core_ns[each.round]; });
    if (!time || !level) return {};
    levels.push_back({level->median, static_cast<int>(part.size()), time->median,
                      median_of(estimate(part, speedup))});
  }
  return levels;
}

CaseResult summarize_case(const SampleLog& all, std::size_t index) {
  const Case& planned = all.plan.cases[index];
  const CaseLog& log = all.cases[index];
  const TeamSetLog& machine = all.team_sets[planned.team_set];
  CaseResult result{&planned, &all.plan.team_set_of(planned), &log};
  result.core_to_core_ns = median_of(estimate_median(machine.core_to_core_ns));
  if (log.same_as) result.same_as = &all.plan.cases[*log.same_as];
  if (log.status != Status::ok || log.samples.empty()) return result;

  const OfSample speedup = speedup_over(all.cases[planned.baseline.value_or(index)].samples);
  result.time_ns = estimate(log.samples, &Sample::ns);
  result.speedup = estimate(log.samples, speedup);
  result.over_core_to_core =
      estimate(log.samples, [&](const Sample& sample) -> std::optional<double> {
        const bool works = planned.pattern.values.contains("time_ns");
        if (works || sample.round >= std::ssize(machine.core_to_core_ns)) return std::nullopt;
        return sample.ns / machine.core_to_core_ns[sample.round];
      });
  result.cpu_share = median_of(estimate(log.samples, &Sample::cpu_share));
  result.levels = at_levels(log.samples, machine, speedup);
  for (const Percentile& each : percentiles) {
    if (!log.durations.empty())
      result.percentiles_ns.push_back(log.durations.quantile(each.fraction));
  }
  const auto slowest_team =
      std::ranges::max_element(log.tallies, {}, &std::pair<double, Tally>::first);
  const Seating& team = result.team_set->teams[slowest_team - log.tallies.begin()];
  for (const Figure& figure : planned.pattern.kind->figures) {
    auto& value = result.figures.emplace_back(estimate_median(figure.values(slowest_team->second)));
    if (value && figure.style == Figure::Style::member)
      value->median = team.ranks[static_cast<std::size_t>(value->median)];
  }
  return result;
}

}  // namespace

bool Warning::touches(const std::string& case_name) const {
  return cases.empty() || std::ranges::find(cases, case_name) != cases.end();
}

std::string CaseResult::short_name() const {
  const std::size_t repeat = planned->name.find('#');
  return planned->spec.name() + (repeat == std::string::npos ? "" : planned->name.substr(repeat));
}

Results summarize(const SampleLog& log, const Environment& environment) {
  Results results{&log, environment};
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    results.cases.push_back(summarize_case(log, index));
  }
  return results;
}

std::optional<Estimate> paired_ratio(const CaseLog& one, const CaseLog& other, int claims) {
  return estimate(other.samples, speedup_over(one.samples), claims);
}

std::optional<double> stalled_share(const TeamSetLog& log) {
  // Any machine has a hiccup now and then.
  constexpr std::size_t forgiven = 2;
  std::vector<TeamSetLog::Probe> probes = log.probes;
  std::ranges::sort(probes, std::greater(), &TeamSetLog::Probe::stalled_ns);
  TeamSetLog::Probe sum{};
  for (std::size_t index = forgiven; index < probes.size(); ++index) {
    sum.elapsed_ns += probes[index].elapsed_ns;
    sum.stalled_ns += probes[index].stalled_ns;
  }
  if (sum.stalled_ns <= sum.elapsed_ns / 10) return std::nullopt;
  return sum.stalled_ns / sum.elapsed_ns;
}

bool is_stalled(const Results& results) {
  return std::ranges::any_of(results.log->team_sets,
                             [](auto& log) { return stalled_share(log).has_value(); });
}

std::vector<Group> groups_of(const Results& results) {
  std::vector<Group> groups;
  for (const CaseResult& result : results.cases) {
    if (!result.planned->baseline) continue;
    const CaseResult* const baseline = &results.cases[*result.planned->baseline];
    if (groups.empty() || groups.back().baseline != baseline) groups.push_back({baseline, {}});
    groups.back().ranked.push_back(&result);
  }
  for (Group& group : groups) {
    std::map<const Case*, double> time_of;
    for (const CaseResult* result : group.ranked) {
      if (result->time_ns) time_of.try_emplace(result->barrier(), result->time_ns->median);
    }
    std::ranges::sort(group.ranked, {}, [&](const CaseResult* result) {
      const double ns = result->time_ns ? time_of.at(result->barrier()) : HUGE_VAL;
      return std::tuple(ns, result->barrier(), result);
    });
  }
  return groups;
}

std::vector<Group> telling_groups(const Results& results) {
  if (is_stalled(results)) return {};
  std::vector<Group> groups = groups_of(results);
  std::erase_if(groups, [&](const Group& group) {
    const TeamSet& team_set = *group.baseline->team_set;
    return team_set.oversubscribed || !group.ranked.front()->time_ns ||
           (team_set.team_size() == 1 && !results.log->plan.asks_for_one_rank);
  });
  return groups;
}

const Group& largest_of(const std::vector<Group>& groups) {
  return *std::ranges::max_element(
      groups, {}, [](const Group& group) { return group.baseline->team_set->team_size(); });
}

}  // namespace barrier_bench::internal

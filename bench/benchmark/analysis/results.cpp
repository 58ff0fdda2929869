#include "benchmark/analysis/results.hpp"

#include <algorithm>
#include <cmath>

namespace barrier_bench::internal {
namespace {

template <class Figure>
std::optional<double> median_over(const std::vector<Sample>& samples, Figure figure) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), figure);
  return median_of(std::move(values));
}

/// Divides round by round, which cancels the drift that both share.
std::vector<double> ratios_of(const std::vector<double>& over, const std::vector<double>& under) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(over.size(), under.size()); ++round) {
    if (under[round] > 0) ratios.push_back(over[round] / under[round]);
  }
  return ratios;
}

/// Adds a case's own pauses to an estimate of its quiet time. They are one figure for all rounds,
/// so their margin must widen the interval.
std::optional<Estimate> with_own_pauses(std::optional<Estimate> quiet, const CaseResult& result) {
  if (!quiet) return quiet;
  quiet->median += result.pauses.ns;
  if (quiet->interval) {
    quiet->interval->low += result.pauses.ns - result.pauses.margin_ns;
    quiet->interval->high += result.pauses.ns + result.pauses.margin_ns;
  }
  return quiet;
}

/// Whether the case's time is free of noise. For that, most samples must have an undisturbed
/// stretch, and more than the eighth that sets their pace.
bool escapes_noise(const CaseLog& log, const NoiseLog& noise) {
  const double quiet_ns = median_over(log.samples, &Sample::quiet_ns).value_or(0);
  const double episodes = median_over(log.samples, &Sample::episodes).value_or(0);
  const double chance =
      noise.chance_to_escape(quiet_ns, static_cast<double>(log.delay_ns.value_or(0)));
  return chance > 0.2 && std::pow(1 - chance, episodes) < 0.2;
}

/// Works out the figures of one case that need no other case.
CaseResult time_case(const SampleLog& all, std::size_t index, const Pauses& pauses) {
  const Case& planned = all.plan.cases[index];
  const CaseLog& log = all.cases[index];
  const TeamSetLog& machine = all.team_sets[planned.team_set];
  CaseResult result{&planned, &all.plan.team_set_of(planned), &log, &machine.noise};
  result.core_to_core_ns = median_of(machine.core_to_core_ns);
  if (log.same_as) result.same_as = &all.plan.cases[*log.same_as];
  if (log.samples.empty()) return result;

  result.pauses = pauses;
  std::vector<double> quiet_ns;
  for (const Sample& sample : log.samples) {
    // Where ranks share CPUs, the waits for a CPU are what is being timed.
    const bool keeps_all = result.team_set->oversubscribed;
    quiet_ns.push_back(keeps_all ? sample.with_noise_ns() : sample.quiet_ns);
    result.samples_ns.push_back(quiet_ns.back() + result.pauses.ns);
  }
  if (log.status != Status::ok) return result;

  result.time_ns = with_own_pauses(estimate_median(quiet_ns), result);
  result.with_noise_ns = median_over(log.samples, &Sample::with_noise_ns);
  result.escapes_noise = escapes_noise(log, machine.noise);
  if (!planned.pattern.values.contains("time_ns"))
    result.over_core_to_core =
        estimate_median(ratios_of(result.samples_ns, machine.core_to_core_ns));
  result.cpu_share = median_over(log.samples, &Sample::cpu_share);
  for (const Percentile& each : percentiles) {
    if (!log.durations.empty())
      result.percentiles_ns.push_back(log.durations.quantile(each.fraction));
  }
  const auto slowest_team =
      std::ranges::max_element(log.by_team, {}, &std::pair<double, PatternData>::first);
  const Seating& team = result.team_set->teams[slowest_team - log.by_team.begin()];
  for (const Figure& figure : planned.pattern.kind->figures) {
    auto& value = result.figures.emplace_back(estimate_median(figure.values(slowest_team->second)));
    if (figure.style == Figure::Style::time_per_call) value = with_own_pauses(value, result);
    if (value && figure.style == Figure::Style::member)
      value->median = team.ranks[static_cast<std::size_t>(value->median)];
  }
  return result;
}

/// The case's figures in the fast and in the slow rounds, if the core-to-core latency has two
/// levels.
std::vector<AtLevel> at_levels(const CaseResult& result, const CaseResult& baseline,
                               const std::vector<double>& core_to_core_ns) {
  const auto split = split_between_levels(core_to_core_ns);
  if (!split) return {};
  std::vector<AtLevel> levels;
  for (const bool slow : {false, true}) {
    const auto at_level = [&](const std::vector<double>& by_round) {
      std::vector<double> part;
      for (std::size_t round = 0; round < std::min(by_round.size(), core_to_core_ns.size());
           ++round) {
        if ((core_to_core_ns[round] > *split) == slow) part.push_back(by_round[round]);
      }
      return part;
    };
    const std::vector<double> times_ns = at_level(result.samples_ns);
    const auto time_ns = median_of(times_ns);
    const auto level_ns = median_of(at_level(core_to_core_ns));
    if (!time_ns || !level_ns) return {};
    levels.push_back({*level_ns, static_cast<int>(times_ns.size()), *time_ns,
                      median_of(ratios_of(at_level(baseline.samples_ns), times_ns))});
  }
  return levels;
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
  const std::vector<Pauses> pauses = pauses_in(log);
  for (std::size_t index = 0; index < log.cases.size(); ++index)
    results.cases.push_back(time_case(log, index, pauses[index]));
  for (CaseResult& result : results.cases) {
    // Where ranks share CPUs, a speed-up would compare ways of waiting for the scheduler.
    if (!result.time_ns || result.team_set->oversubscribed) continue;
    const Case& planned = *result.planned;
    const CaseResult& baseline = planned.baseline ? results.cases[*planned.baseline] : result;
    result.speedup = paired_ratio(baseline, result);
    result.levels = at_levels(result, baseline, log.team_sets[planned.team_set].core_to_core_ns);
  }
  return results;
}

std::optional<Estimate> paired_ratio(const CaseResult& one, const CaseResult& other, int claims) {
  std::optional<Estimate> ratio =
      estimate_median(ratios_of(one.samples_ns, other.samples_ns), claims);
  if (!ratio || !ratio->interval || &one == &other) return ratio;
  for (const CaseResult* side : {&one, &other}) {
    if (!side->time_ns || side->pauses.margin_ns == 0) continue;
    const double widening = 1 + side->pauses.margin_ns / side->time_ns->median;
    ratio->interval = {ratio->interval->low / widening, ratio->interval->high * widening};
  }
  return ratio;
}

bool Group::is_stalled() const {
  const CaseResult& fastest = *ranked.front();
  return !fastest.escapes_noise && fastest.noise->share() > 0.5;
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

std::vector<Group> groups_that_can_name_a_winner(const Results& results) {
  std::vector<Group> groups = groups_of(results);
  std::erase_if(groups, [&](const Group& group) {
    const TeamSet& team_set = *group.baseline->team_set;
    return team_set.oversubscribed || group.is_stalled() || !group.ranked.front()->time_ns ||
           (team_set.team_size() == 1 && !results.log->plan.asks_for_one_rank);
  });
  return groups;
}

const Group& largest_of(const std::vector<Group>& groups) {
  return *std::ranges::max_element(
      groups, {}, [](const Group& group) { return group.baseline->team_set->team_size(); });
}

}  // namespace barrier_bench::internal

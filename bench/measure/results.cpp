#include "measure/results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace barrier_bench {
namespace {

using Figure = std::function<std::optional<double>(const Sample&)>;

std::optional<Estimate> estimate(const std::vector<Sample>& samples, const Figure& figure) {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (const auto value = figure(sample)) values.push_back(*value);
  }
  return estimate_median(std::move(values));
}

std::optional<double> median_of(const std::optional<Estimate>& estimate) {
  return estimate ? std::optional(estimate->median) : std::nullopt;
}

/// Pairs each sample with the baseline's of the same round, which cancels the drift they share.
Figure speedup_over(const std::vector<Sample>& baseline) {
  return [&baseline](const Sample& sample) -> std::optional<double> {
    if (sample.round >= std::ssize(baseline) || sample.ns <= 0) return std::nullopt;
    return baseline[sample.round].ns / sample.ns;
  };
}

RankMeans rank_means(const Record& record) {
  const std::vector<double>& totals = record.total_ns_by_rank;
  const auto calls = static_cast<double>(record.calls_per_rank);
  const auto most = std::ranges::max_element(totals);
  const double sum = std::accumulate(totals.begin(), totals.end(), 0.0);
  return {std::ranges::min(totals) / calls, sum / static_cast<double>(totals.size()) / calls,
          *most / calls, static_cast<int>(most - totals.begin())};
}

std::vector<AtLevel> at_levels(const std::vector<Sample>& samples,
                               const std::vector<double>& hand_over_ns, const Figure& speedup) {
  const auto split = split_between_levels(hand_over_ns);
  if (!split) return {};
  std::vector<AtLevel> levels;
  for (const bool slow : {false, true}) {
    std::vector<Sample> part;
    std::ranges::copy_if(samples, std::back_inserter(part), [&](const Sample& sample) {
      return sample.round < std::ssize(hand_over_ns) &&
             (hand_over_ns[sample.round] > *split) == slow;
    });
    const auto time = estimate(part, &Sample::ns);
    const auto level = estimate(part, [&](const Sample& each) { return hand_over_ns[each.round]; });
    if (!time || !level) return {};
    levels.push_back({level->median, static_cast<int>(part.size()), time->median,
                      median_of(estimate(part, speedup))});
  }
  return levels;
}

CaseResult summarize_case(const Logbook& logbook, std::size_t index) {
  const Case& spec = logbook.plan.cases[index];
  const Record& record = logbook.records[index];
  const std::vector<double>& hand_over_ns = logbook.hand_over_ns[spec.seating];
  CaseResult result{&spec, &logbook.plan.seating_of(spec), &record};
  result.hand_over_ns = median_of(estimate_median(hand_over_ns));
  if (record.status != Status::ok || record.samples.empty()) return result;

  const Figure speedup = speedup_over(logbook.records[spec.baseline.value_or(index)].samples);
  result.time_ns = estimate(record.samples, &Sample::ns);
  result.speedup = estimate(record.samples, speedup);
  result.levels = at_levels(record.samples, hand_over_ns, speedup);
  if (spec.pattern.kind == Pattern::Kind::work) {
    result.overhead_ns = estimate(
        record.samples, [](const Sample& sample) { return sample.ns - sample.work_alone_ns; });
  }
  if (spec.pattern.needs_shared_clock()) {
    result.exit_spread_ns = median_of(estimate(record.samples, &Sample::exit_spread_ns));
  }
  if (spec.pattern.kind == Pattern::Kind::per_call) result.rank_means = rank_means(record);
  return result;
}

}  // namespace

bool Warning::touches(const std::string& case_name) const {
  return cases.empty() || std::ranges::find(cases, case_name) != cases.end();
}

std::string CaseResult::short_name() const {
  const std::size_t repeat = spec->name.find('#');
  return spec->choice.name() + (repeat == std::string::npos ? "" : spec->name.substr(repeat));
}

Results summarize(const Logbook& logbook, const Environment& environment) {
  Results results{&logbook, environment};
  for (std::size_t index = 0; index < logbook.records.size(); ++index) {
    results.cases.push_back(summarize_case(logbook, index));
  }
  return results;
}

std::vector<Group> groups_of(const Results& results) {
  std::vector<Group> groups;
  for (const CaseResult& result : results.cases) {
    if (!result.spec->baseline) continue;
    const CaseResult* const baseline = &results.cases[*result.spec->baseline];
    if (groups.empty() || groups.back().baseline != baseline) groups.push_back({baseline, {}});
    groups.back().ranked.push_back(&result);
  }
  for (Group& group : groups) {
    std::ranges::sort(group.ranked, {}, [](const CaseResult* result) {
      return std::pair(result->time_ns ? result->time_ns->median : HUGE_VAL, result);
    });
  }
  return groups;
}

std::optional<Group> telling_group(const Results& results) {
  std::optional<Group> best;
  for (const Group& group : groups_of(results)) {
    const Seating& seating = *group.baseline->seating;
    if (seating.oversubscribed || !group.ranked.front()->time_ns) continue;
    if (!best || seating.ranks > best->baseline->seating->ranks) best = group;
  }
  return best;
}

}  // namespace barrier_bench

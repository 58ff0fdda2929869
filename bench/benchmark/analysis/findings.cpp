#include "benchmark/analysis/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "benchmark/analysis/winners.hpp"

namespace barrier_bench::internal {
namespace {

using Matrix = std::vector<std::vector<double>>;

Matrix signal_matrix(const AlgorithmSpec& spec, const Seating& seating) {
  const TeamSchedule schedule = spec.schedule_on(seating.locality);
  Matrix matrix(schedule.size(), std::vector<double>(schedule.size()));
  for (std::size_t rank = 0; rank < schedule.size(); ++rank) {
    for (const Step& step : schedule[rank]) {
      for (const int peer : step.signal) ++matrix.at(rank).at(peer);
    }
  }
  return matrix;
}

/// Each schedule with its defaults, or else with the smallest radix that matches.
std::vector<std::string> matching_schedules(const Matrix& observed, const Seating& seating,
                                            const Catalogue& catalogue) {
  constexpr int largest_radix = 8;
  std::vector<std::string> names;
  for (AlgorithmSpec spec : catalogue.all()) {
    if (!spec.algorithm->schedule) continue;
    const bool has_radix = spec.resolved(Transport::mpi).contains("radix");
    try {
      for (int radix = 2; radix <= largest_radix + 1; ++radix) {
        if (signal_matrix(spec, seating) == observed) {
          names.push_back(spec.name());
          break;
        }
        if (!has_radix) break;
        spec.given["radix"] = radix;
      }
    } catch (const std::exception&) {
      continue;  // A plug-in that is wrong, or a schedule that is too large, matches nothing.
    }
  }
  // Those that match as they are come first.
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(name.find(':') != std::string::npos, name);
  });
  return names;
}

std::vector<ObservedMessages> observe_messages(const Results& results, const Library& library,
                                               const Catalogue& catalogue) {
  std::vector<ObservedMessages> observed;
  for (const CaseResult& result : results.cases) {
    if (result.planned->spec.algorithm->name != "mpi-barrier") continue;
    for (const PvarReading& reading : result.log->pvars) {
      if (reading.name != library.dialect().message_counter()) continue;
      Matrix matrix = reading.values;
      const Seating& team = result.lineup->teams.front();
      matrix.resize(team.ranks.size());
      for (std::vector<double>& row : matrix) row.resize(matrix.size());
      observed.push_back(
          {result.planned->name, matrix, matching_schedules(matrix, team, catalogue)});
    }
  }
  return observed;
}

void advise(Findings& findings, const Results& results, const Library& library) {
  // Beyond its interval, since that speaks for this launch only.
  constexpr double least_speedup = 1.05;
  const std::vector<Group> groups = telling_groups(results);
  const Group* const group = groups.empty() ? nullptr : &largest_of(groups);
  if (is_stalled(results)) {
    findings.verdict = "No advice: the ranks were stalled, so the times show the machine's load.";
    return;
  }
  if (group == nullptr || !group->baseline->time_ns || group->baseline->lineup->team_size() == 1) {
    findings.verdict = "No advice: it takes timed runs of two ranks or more, each on its own CPU.";
    return;
  }
  if (!group->baseline->time_ns->interval) {
    findings.verdict = "No advice: it takes at least 6 rounds to tell a gain from noise.";
    return;
  }
  const int ranks = group->baseline->lineup->team_size();
  const auto variant_of = [&](const CaseResult* result) {
    return result->time_ns
               ? library.variant_of(result->planned->spec, {ranks, results.environment.nodes})
               : std::nullopt;
  };
  Group variants = *group;
  std::erase_if(variants.ranked, [&](auto* result) { return !variant_of(result); });
  const bool measured_any = !variants.ranked.empty();
  std::erase_if(variants.ranked,
                [&](auto* result) { return variant_of(result).value().is_default; });
  for (const CaseResult* result : winners_of(variants)) {
    // It was picked as the best of so many, and the interval allows for that.
    const auto gain =
        paired_ratio(*group->baseline->log, *result->log, static_cast<int>(variants.ranked.size()));
    if (!gain || !gain->interval || gain->interval->low < least_speedup) continue;
    const auto [low, high] = *gain->interval;
    const Variant variant = variant_of(result).value();
    for (const Setting& setting : variant.settings) {
      findings.advice[setting.environment_name] = setting.environment_value;
    }
    findings.verdict = fmt::format(
        "Advice: at {} ranks, {} makes MPI_Barrier {:.2f}x as fast ({:.2f} to {:.2f}). Set:", ranks,
        variant.name, gain->median, low, high);
    return;
  }
  findings.verdict =
      measured_any ? fmt::format(
                         "Advice: at {} ranks the default is already the best{}; no variant "
                         "was shown to beat it by 5%.",
                         ranks, findings.suggestions.empty() ? "" : " of those that were timed")
                   : "No advice: none of the library's own variants could be measured.";
}

}  // namespace

Findings conclude(const Results& results, const Library& library, const Catalogue& catalogue) {
  const Dialect& dialect = library.dialect();
  Findings findings;
  for (const ControlVariable& control : library.tools().controls()) {
    if (!dialect.bears_on_barriers(control.name)) continue;
    findings.controls.emplace_back(control.name, dialect.current(control.name));
  }
  findings.observed = observe_messages(results, library, catalogue);

  int described_ranks = 0;
  for (const Group& group : groups_of(results)) {
    const int ranks = group.baseline->lineup->team_size();
    findings.suggested_for = std::max(findings.suggested_for, ranks);
    if (std::exchange(described_ranks, ranks) == ranks) continue;
    for (Statement& statement : dialect.describe({ranks, results.environment.nodes})) {
      if (std::ranges::count(findings.statements, statement.text, &Statement::text) > 0) continue;
      findings.statements.push_back(std::move(statement));
    }
    for (const ObservedMessages& observed : findings.observed) {
      if (observed.case_name != group.baseline->planned->name) continue;
      const std::string matches = fmt::format("{}", fmt::join(observed.matching_schedules, ", "));
      findings.statements.push_back(
          {true, fmt::format("At {} ranks its messages are those of {}.", ranks,
                             matches.empty() ? "no schedule in the catalogue" : matches)});
    }
  }
  findings.suggestions = dialect.suggestions({findings.suggested_for, results.environment.nodes});
  advise(findings, results, library);
  return findings;
}

}  // namespace barrier_bench::internal

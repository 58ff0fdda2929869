#include "benchmark/analysis/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "benchmark/analysis/winners.hpp"

namespace barrier_bench::internal {
namespace {

using Matrix = std::vector<std::vector<double>>;

/// How many signals of a schedule go from each rank to each other.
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

/// The schedules that send just the `observed` messages: each with its defaults, or else with the
/// smallest radix that matches.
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
  // Schedules that match with their default parameters come first.
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(name.find(':') != std::string::npos, name);
  });
  return names;
}

/// Who sent how many messages to whom in MPI_Barrier, by the library's own counter, and which of
/// our schedules send the same.
std::vector<ObservedMessages> observe_messages(const Results& results, const Library& library,
                                               const Catalogue& catalogue) {
  std::vector<ObservedMessages> observed;
  for (const CaseResult& result : results.cases) {
    if (result.planned->spec.algorithm->name != "mpi-barrier") continue;
    for (const PvarReading& reading : result.log->pvars) {
      if (reading.name != library.dialect().message_counter()) continue;
      Matrix matrix = reading.values;
      const Seating& team = result.team_set->teams.front();
      matrix.resize(team.ranks.size());
      for (std::vector<double>& row : matrix) row.resize(matrix.size());
      observed.push_back(
          {result.planned->name, matrix, matching_schedules(matrix, team, catalogue)});
    }
  }
  return observed;
}

/// The library's own variants at one rank count.
class Variants {
 public:
  Variants(const Group& group, const Library& library, int nodes)
      : others_(group),
        situation_{group.baseline->team_set->team_size(), nodes},
        library_(library) {
    std::erase_if(others_.ranked, [&](auto* result) { return !variant_of(*result); });
    measured_any_ = !others_.ranked.empty();
    std::erase_if(others_.ranked,
                  [&](auto* result) { return variant_of(*result).value().is_default; });
  }

  [[nodiscard]] bool measured_any() const { return measured_any_; }

  /// The clear gain of a winner among the variants, if any has one.
  [[nodiscard]] std::optional<Gain> best() const {
    for (const CaseResult* result : winners_of(others_)) {
      if (auto gain = gain_of(variant_of(*result).value().name)) return gain;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Gain> gain_of(const std::string& name) const {
    // The whole interval must lie above this, since it speaks for this launch only.
    constexpr double least_speedup = 1.05;
    const auto [result, speedup] = speedup_of(name);
    if (!speedup.interval || speedup.interval->low < least_speedup) return std::nullopt;
    return Gain{situation_.ranks, variant_of(*result).value(), speedup.median, *speedup.interval};
  }

  [[nodiscard]] bool loses(const std::string& name) const {
    return speedup_of(name).second.median < 0.98;
  }

 private:
  [[nodiscard]] std::optional<Variant> variant_of(const CaseResult& result) const {
    return result.time_ns ? library_.variant_of(result.planned->spec, situation_) : std::nullopt;
  }

  /// A variant's case, and its speed-up over the default. The interval allows for the winner being
  /// the best of several.
  [[nodiscard]] std::pair<const CaseResult*, Estimate> speedup_of(const std::string& name) const {
    for (const CaseResult* result : others_.ranked) {
      if (variant_of(*result).value().name != name) continue;
      const auto claims = static_cast<int>(others_.ranked.size());
      return {result, paired_ratio(*others_.baseline, *result, claims).value_or(Estimate{1, {}})};
    }
    return {nullptr, {1, {}}};
  }

  /// The variants that were timed, and are not the default under another name.
  Group others_;
  Situation situation_;
  const Library& library_;
  bool measured_any_;
};

/// Finds the variant that wins at the largest rank count and loses at none, and returns its gain at
/// each count. Returns nothing if there is no such variant.
std::vector<Gain> gains_of_one_variant(const std::map<int, Variants>& by_ranks) {
  for (auto larger = by_ranks.rbegin(); larger != by_ranks.rend(); ++larger) {
    const std::optional<Gain> best = larger->second.best();
    const auto loses = [&](const auto& each) { return each.second.loses(best->variant.name); };
    if (!best || std::ranges::any_of(by_ranks, loses)) continue;
    std::vector<Gain> gains;
    for (const auto& [ranks, variants] : by_ranks) {
      if (const auto gain = variants.gain_of(best->variant.name)) gains.push_back(*gain);
    }
    return gains;
  }
  return {};
}

/// Fills in the wins and the advice of `findings`, and returns the sentence that sums them up.
std::string advise(LibraryFindings& findings, const Results& results, const Library& library) {
  std::map<int, Variants> by_ranks;
  for (const Group& group : groups_that_can_name_a_winner(results)) {
    const int ranks = group.baseline->team_set->team_size();
    if (!group.baseline->time_ns || ranks == 1) continue;
    if (!group.baseline->time_ns->interval)
      return "No advice: it takes at least 6 rounds to tell a gain from noise.";
    by_ranks.try_emplace(ranks, group, library, results.environment.nodes);
  }
  if (by_ranks.empty() && std::ranges::any_of(groups_of(results), &Group::is_stalled))
    return "No advice: the ranks were stalled, so the times show the machine's load.";
  if (by_ranks.empty())
    return "No advice: it takes timed runs of two ranks or more, each on its own CPU.";
  for (const auto& [ranks, variants] : by_ranks) findings.wins[ranks] = variants.best();
  findings.gains_of_one_variant = gains_of_one_variant(by_ranks);

  const auto& [ranks, win] = *findings.wins.rbegin();
  if (win) {
    for (const Setting& setting : win->variant.settings)
      findings.advice[setting.environment_name] = setting.environment_value;
    return fmt::format(
        "Advice: at {} ranks, {} makes MPI_Barrier {:.2f}x as fast ({:.2f} to {:.2f}). Set:", ranks,
        win->variant.name, win->speedup, win->interval.low, win->interval.high);
  }
  if (!by_ranks.at(ranks).measured_any())
    return "No advice: none of the library's own variants could be measured.";
  if (findings.suggestions.empty()) {
    return fmt::format(
        "Advice: at {} ranks the default is already the best; no variant was shown to beat it by "
        "5%.",
        ranks);
  }
  return fmt::format(
      "At {} ranks no variant was shown to beat the default by 5%, but not all could be timed in "
      "this launch.",
      ranks);
}

}  // namespace

LibraryFindings conclude(const Results& results, const Library& library,
                         const Catalogue& catalogue) {
  const Dialect& dialect = library.dialect();
  LibraryFindings findings;
  for (const ControlVariable& control : library.tools().controls()) {
    if (!dialect.bears_on_barriers(control.name)) continue;
    findings.controls.emplace_back(control.name, dialect.current(control.name));
  }
  findings.observed = observe_messages(results, library, catalogue);

  int described_ranks = 0;
  for (const Group& group : groups_of(results)) {
    const int ranks = group.baseline->team_set->team_size();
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
  findings.verdict = advise(findings, results, library);
  return findings;
}

}  // namespace barrier_bench::internal

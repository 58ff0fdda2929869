#include "benchmark/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmark/report/grid.hpp"
#include "benchmark/report/text.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using Cells = std::vector<std::string>;

std::string median_text(const std::optional<Estimate>& estimate) {
  return estimate ? format_number(estimate->median) : "-";
}

std::string interval_text(const std::optional<Estimate>& estimate) {
  if (!estimate || !estimate->interval) return "-";
  return format_number(estimate->interval->low) + " .. " + format_number(estimate->interval->high);
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0);
}

Cells joined(Cells cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

/// The first three cells of a row, which name its case.
Cells name_cells(const CaseResult& result) {
  return {result.short_name(), std::string(to_string(result.planned->spec.transport())),
          std::string(result.planned->wait_name())};
}

/// An empty table that has the three columns which name a case, and then `headings`.
Grid grid_with(const Cells& headings) {
  return Grid(joined({"algorithm", "over", "wait"}, headings), 3);
}

std::string title(const Group& group) {
  const CaseResult& baseline = *group.baseline;
  const TeamSet& team_set = *baseline.team_set;
  std::string text =
      fmt::format("{}, {} {} CPUs {}, {}", team_set.size_in_words(), to_string(team_set.placement),
                  team_set.pinned ? "on" : "and not pinned, seen on", format_cpus(team_set.cpus),
                  baseline.planned->pattern.name);
  if (baseline.core_to_core_ns)
    text += fmt::format("; core-to-core {} ns", format_number(*baseline.core_to_core_ns));
  if (const std::optional<double> share = baseline.noise->share())
    text += fmt::format("; noise {}", percent(*share));
  if (team_set.oversubscribed) text += "; OVERSUBSCRIBED";
  return paragraph("", text);
}

/// What a case's name does not say of the barrier that ran.
std::string what_ran(const CaseLog& log) {
  if (!log.variables.empty()) return "in a program, set " + log.variables;
  const Choice& choice = log.choice;
  if (choice.chosen.empty()) return log.runtime;
  const std::string text =
      fmt::format("ran {}, the best of {} that it tried", choice.chosen, choice.tried.size());
  if (choice.left_out.empty()) return text;
  return fmt::format("{}; had no time or room for {} more", text, choice.left_out.size());
}

/// The text at the end of a case's row: what ran, and what may have affected its time.
std::string remark_on(const CaseResult& result) {
  Cells parts{what_ran(*result.log)};
  // Pauses of under a fiftieth of the time decide no winner, and get no remark.
  if (result.pauses.ns > result.time_ns.value().median / 50)
    parts.push_back(fmt::format("{} ns of its time are rare pauses of its own",
                                format_number(result.pauses.ns)));
  if (!result.escapes_noise)
    parts.emplace_back("too slow to escape the noise, which may be in its time");
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// What holds for all times of a pattern that reads the clock round each call.
std::string caption(const Group& group, const Environment& environment) {
  if (!group.baseline->planned->pattern.kind->times_each_call) return {};
  std::string text = fmt::format("Each time includes one read of the clock, {:.0f} ns.",
                                 environment.timer_cost_ns);
  std::set<std::int64_t> delays_ns;
  for (const CaseResult* result : group.ranked) {
    if (result->log->delay_ns) delays_ns.insert(*result->log->delay_ns);
  }
  if (!delays_ns.empty()) text += " The delay was " + format_duration(*delays_ns.begin());
  if (delays_ns.size() > 1)
    text += fmt::format(", and up to {} for slower barriers", format_duration(*delays_ns.rbegin()));
  return paragraph("  ", delays_ns.empty() ? text : text + ".");
}

/// A line on the noise of the team set that had the most.
std::string describe_noise(const SampleLog& log) {
  const auto share = [](const TeamSetLog& each) { return each.noise.share(); };
  const auto noisiest = std::ranges::max_element(log.team_sets, {}, share);
  if (noisiest == log.team_sets.end() || !share(*noisiest)) return {};
  const NoiseLog& noise = noisiest->noise;
  const TeamSet& team_set = log.plan.team_sets[noisiest - log.team_sets.begin()];
  if (noise.hold_ups == 0) return "Noise    none was found\n";
  const auto [member, own_share] = noise.noisiest_member();
  return paragraph(
      "Noise    ",
      fmt::format("took {} of the time at {}, most on CPU {} ({}); the figures leave it out",
                  percent(noise.share().value_or(0)), team_set.size_in_words(),
                  team_set.cpus[member], percent(own_share)));
}

/// Says how to read the names that `tuned` reports, if any of them has parameters.
std::string how_to_read_names(const Group& group) {
  const auto has_parameters = [](const CaseResult* result) {
    return result->time_ns && result->log->choice.chosen.find(':') != std::string::npos;
  };
  if (std::ranges::none_of(group.ranked, has_parameters)) return {};
  return paragraph(
      "  ", "Names read algorithm:parameter=value. -a takes them, and --list explains them.");
}

/// The notes that say which of a table's rows are the very same barrier.
std::string same_barriers(const Group& group) {
  std::string text;
  for (auto first = group.ranked.begin(); first != group.ranked.end();) {
    const Case& barrier = *(*first)->barrier();
    std::vector<std::string> names;
    for (; first != group.ranked.end() && (*first)->barrier() == &barrier; ++first)
      names.push_back((*first)->short_name());
    if (names.size() == 1) continue;
    text +=
        paragraph("  ", fmt::format("The very same barrier over {}: {}.",
                                    to_string(barrier.spec.transport()), listed(names, SIZE_MAX)));
  }
  return text;
}

std::string not_for_programs(const Group& group) {
  std::vector<std::string> names;
  for (const CaseResult* result : group.ranked) {
    const Algorithm& algorithm = *result->planned->spec.algorithm;
    if (!algorithm.unfit_for_programs().empty() && std::ranges::count(names, algorithm.name) == 0)
      names.push_back(algorithm.name);
  }
  if (names.empty()) return {};
  return paragraph("  ",
                   fmt::format("barrier-run can put any of these into your program, except {}.",
                               listed(names, SIZE_MAX)));
}

std::string why_no_speedups(const Group& group) {
  constexpr double clearly_time_slices_ns = 100e3;
  const CaseResult& baseline = *group.baseline;
  if (!baseline.team_set->oversubscribed) return {};
  std::string text =
      "Ranks share CPUs, so these times show how each barrier waits, and no speed-up is given.";
  if (baseline.planned->spec.algorithm->name == "mpi-barrier" && baseline.time_ns &&
      baseline.time_ns->median > clearly_time_slices_ns) {
    text +=
        " MPI_Barrier takes milliseconds because it spins: a waiting rank keeps its CPU for a "
        "whole time slice, while the rank that it awaits cannot run.";
  }
  return paragraph("  ", text);
}

/// The table of a group's times and speed-ups.
std::string times(const Group& group) {
  const bool predicts = std::ranges::any_of(
      group.ranked, [](auto* each) { return each->log->predicted_ns.has_value(); });
  Grid grid = grid_with(joined({"median ns", "95% interval", "CPU", "speed-up", "95% interval"},
                               predicts ? Cells{"predicted"} : Cells{}));
  for (const CaseResult* result : group.ranked) {
    const CaseLog& log = *result->log;
    if (!result->time_ns) {
      grid.add(name_cells(*result), log.status == Status::ok
                                        ? "no sample was taken"
                                        : fmt::format("{}: {}", to_string(log.status), log.reason));
      continue;
    }
    const bool is_baseline = result == group.baseline;
    Cells cells{median_text(result->time_ns), interval_text(result->time_ns),
                fmt::format("{:.0f}%", 100 * result->cpu_share.value_or(0)),
                is_baseline ? "baseline" : median_text(result->speedup),
                is_baseline ? "" : interval_text(result->speedup)};
    if (predicts) cells.push_back(log.predicted_ns ? format_number(*log.predicted_ns) : "-");
    grid.add(joined(name_cells(*result), cells), remark_on(*result));
  }
  const bool unvalidated = predicts && group.baseline->team_set->team_size() > 2;
  return grid.render() + why_no_speedups(group) + how_to_read_names(group) + same_barriers(group) +
         not_for_programs(group) + (unvalidated ? paragraph("  ", unvalidated_note) : "");
}

/// The percentiles with the figures that go beside them, or else the pattern's other figures.
std::string pattern_details(const Group& group, bool with_percentiles) {
  std::optional<Grid> grid;
  for (const CaseResult* result : group.ranked) {
    Cells headings;
    Cells cells;
    const auto add = [&](std::string heading, std::string cell) {
      headings.push_back(std::move(heading));
      cells.push_back(std::move(cell));
    };
    for (std::size_t index = 0; with_percentiles && index < result->percentiles_ns.size();
         ++index) {
      add(percentiles[index].heading, format_number(result->percentiles_ns[index]));
    }
    for (std::size_t index = 0; index < result->figures.size(); ++index) {
      const Figure& figure = result->planned->pattern.kind->figures[index];
      const std::optional<Estimate>& value = result->figures[index];
      const bool beside = figure.style == Figure::Style::time_beside_percentiles;
      if (figure.heading.empty() || beside != with_percentiles) continue;
      add(figure.heading, value && figure.style == Figure::Style::member
                              ? fmt::format("rank {:.0f}", value->median)
                              : median_text(value));
      if (!figure.interval_key.empty()) add("95% interval", interval_text(value));
    }
    if (cells.empty()) continue;
    if (!grid) grid = grid_with(headings);
    grid->add(joined(name_cells(*result), cells));
  }
  return grid ? "\n" + grid->render() : "";
}

/// Lists a variable's elements that are not zero, since most peers get no message.
std::string elements(const PvarReading& reading, const std::vector<double>& values) {
  if (values.size() == 1 && reading.labelled_by == "index") return fmt::format("{:g}", values[0]);
  std::string text;
  for (std::size_t element = 0; element < values.size(); ++element) {
    if (values[element] == 0) continue;
    text += fmt::format("{}[{}]={:g}", text.empty() ? "" : " ", reading.labels[element],
                        values[element]);
  }
  return text.empty() ? "all 0" : text;
}

std::string pvar_details(const Group& group) {
  std::map<std::string, std::string> sections;
  for (const CaseResult* result : group.ranked) {
    for (const PvarReading& reading : result->log->pvars) {
      std::string& section = sections[fmt::format(
          "{}: {}, by rank and [{}]", reading.name,
          reading.is_change ? "change per barrier" : "value", reading.labelled_by)];
      std::string line;
      for (std::size_t rank = 0; rank < reading.values.size(); ++rank) {
        line += fmt::format("{}{}: {}", rank == 0 ? "" : "; ", rank,
                            elements(reading, reading.values[rank]));
      }
      section += fmt::format("  {}/{}\n", result->short_name(),
                             to_string(result->planned->spec.transport()));
      section += paragraph("      ", line);
    }
  }
  std::string text;
  for (const auto& [name, section] : sections) text += "\n" + paragraph("", name) + section;
  return text;
}

}  // namespace

std::string heading(const Results& results) {
  const Environment& environment = results.environment;
  std::string text = results.label.empty() ? "" : paragraph("Label    ", results.label);
  text += paragraph("Machine  ", fmt::format("{}: {}", environment.cpu, environment.topology));
  if (!environment.imagined_topology.empty())
    text += paragraph("As if on ", environment.imagined_topology);
  text += paragraph("MPI      ", fmt::format("{}, {} on {}", environment.mpi.summary(),
                                             counted(environment.launched_ranks, "rank"),
                                             counted(environment.nodes, "node")));
  text += describe_noise(*results.log);
  const Plan& plan = results.log->plan;
  if (plan.rounds == 0) return text + fmt::format("Seed     {}\n", plan.sampling.seed);
  return text + fmt::format("Method   medians of {}, shuffled with seed {}{}\n",
                            counted(results.log->finished_rounds, "round"), plan.sampling.seed,
                            results.complete ? "" : "; CUT SHORT");
}

std::string ranking(const Results& results) {
  std::string text;
  for (const Group& group : groups_of(results)) {
    text += "\n" + title(group) + times(group) + caption(group, results.environment) +
            pattern_details(group, true) + pattern_details(group, false) + pvar_details(group);
  }
  return text;
}

}  // namespace barrier_bench::internal

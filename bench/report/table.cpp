#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/grid.hpp"
#include "report/terminal.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
namespace {

using Cells = std::vector<std::string>;

std::string median(const std::optional<Estimate>& estimate) {
  return estimate ? format_number(estimate->median) : "-";
}

std::string interval(const std::optional<Estimate>& estimate) {
  if (!estimate || !estimate->interval) return "-";
  return format_number(estimate->interval->low) + " .. " + format_number(estimate->interval->high);
}

Cells with(Cells cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

Cells naming(const CaseResult& result) {
  return {result.short_name(), std::string(to_string(result.spec->transport)),
          std::string(result.spec->wait_name())};
}

Grid grid_with(const Cells& headings) {
  return Grid(with({"algorithm", "over", "wait"}, headings), 3);
}

std::string title(const Group& group) {
  const CaseResult& baseline = *group.baseline;
  const Seating& seating = *baseline.seating;
  const bool pinned =
      std::ranges::all_of(seating.bindings, [](auto& cpus) { return cpus.size() == 1; });
  std::string text =
      fmt::format("{}, {} {} CPUs {}, {}", counted(seating.ranks, "rank"),
                  to_string(seating.placement), pinned ? "on" : "and not pinned, seen on",
                  format_cpus(seating.cpus), baseline.spec->pattern.name);
  if (baseline.hand_over_ns)
    text += fmt::format("; hand-over {} ns", format_number(*baseline.hand_over_ns));
  if (seating.oversubscribed) text += "; OVERSUBSCRIBED";
  return paragraph("", text);
}

std::string times(const Group& group) {
  Grid grid = grid_with({"median ns", "95% interval", "speed-up", "95% interval"});
  for (const CaseResult* result : group.ranked) {
    const Record& record = *result->record;
    if (!result->time_ns) {
      grid.add(naming(*result),
               record.status == Status::ok
                   ? "no sample was taken"
                   : fmt::format("{}: {}", to_string(record.status), record.reason));
      continue;
    }
    const bool is_baseline = result == group.baseline;
    grid.add(with(naming(*result), {median(result->time_ns), interval(result->time_ns),
                                    is_baseline ? "baseline" : median(result->speedup),
                                    is_baseline ? "" : interval(result->speedup)}),
             record.chosen.empty() ? "" : "chose " + record.chosen);
  }
  return grid.render();
}

std::string pattern_details(const Group& group) {
  const Cells tail_headings{"p50 ns", "p90", "p99", "p99.9", "max"};
  const bool from_last_arrival = group.baseline->spec->pattern.needs_shared_clock();
  Grid tails = grid_with(from_last_arrival ? with(tail_headings, {"exit spread"}) : tail_headings);
  Grid ranks = grid_with({"rank means: min ns", "mean", "max", "slowest rank"});
  Grid work = grid_with({"over the work alone, ns", "95% interval"});
  for (const CaseResult* result : group.ranked) {
    if (const Histogram& calls = result->record->calls; result->time_ns && !calls.empty()) {
      Cells cells = naming(*result);
      for (const double fraction : {0.5, 0.9, 0.99, 0.999}) {
        cells.push_back(format_number(calls.quantile(fraction)));
      }
      cells.push_back(format_number(calls.maximum()));
      if (result->exit_spread_ns) cells.push_back(format_number(*result->exit_spread_ns));
      tails.add(cells);
    }
    if (const auto& means = result->rank_means) {
      ranks.add(with(naming(*result),
                     {format_number(means->least_ns), format_number(means->mean_ns),
                      format_number(means->most_ns), std::to_string(means->slowest_rank)}));
    }
    if (result->overhead_ns) {
      work.add(with(naming(*result), {median(result->overhead_ns), interval(result->overhead_ns)}));
    }
  }
  std::string text;
  for (const Grid* grid : {&tails, &ranks, &work})
    text += grid->empty() ? "" : "\n" + grid->render();
  return text;
}

/// Of several elements only those that are not zero: most peers get no message.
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
    for (const PvarReading& reading : result->record->pvars) {
      std::string& section = sections[fmt::format(
          "{}: {}, by rank and [{}]", reading.name,
          reading.is_change ? "change per barrier" : "value", reading.labelled_by)];
      std::string line;
      for (std::size_t rank = 0; rank < reading.values.size(); ++rank) {
        line += fmt::format("{}{}: {}", rank == 0 ? "" : "; ", rank,
                            elements(reading, reading.values[rank]));
      }
      section += fmt::format("  {}/{}\n", result->short_name(), to_string(result->spec->transport));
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
  text += paragraph("MPI      ", fmt::format("{}, {} on {}", environment.mpi.summary(),
                                             counted(environment.launched_ranks, "rank"),
                                             counted(environment.nodes, "node")));
  if (environment.rounds == 0) return text + fmt::format("Seed     {}\n", environment.seed);
  return text + fmt::format("Method   medians of {}, shuffled with seed {}{}\n",
                            counted(results.logbook->finished_rounds, "round"), environment.seed,
                            results.complete ? "" : "; CUT SHORT");
}

std::string ranking(const Results& results) {
  std::string text;
  for (const Group& group : groups_of(results)) {
    text += "\n" + title(group) + times(group) + pattern_details(group) + pvar_details(group);
  }
  return text;
}

}  // namespace barrier_bench

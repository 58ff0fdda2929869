// tune: race once for each rank count and placement, and store the winners for programs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "benchmark/cli/values.hpp"
#include "benchmark/commands/experiment.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/next_step.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"
#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/tuning_file.hpp"
#include "support/files.hpp"

namespace barrier_bench::internal {
namespace {

/// Opens the tuning file. The entries of an earlier run stay, so that it can be resumed or added
/// to.
TuningFile open_for_tuning(const std::string& path) {
  if (!path.ends_with(".json")) cannot_write(path, "its name must end in .json");
  require_writable(path);
  TuningFile file{path, NodeKind::here()};
  if (!std::filesystem::exists(path)) return file;
  const std::string fault = failure_of([&] {
    const TuningFile earlier = TuningFile::read(path);
    earlier.require_for(file.kind);
    file.entries = earlier.entries;
  });
  if (!fault.empty()) cannot_write(path, fault + ". Remove it, or name another");
  return file;
}

/// Adds `entry` and saves the file, with the entries that another `tune` has added since it was
/// read.
void add_to_file(TuningFile& file, const TuningEntry& entry) {
  const FileLock lock(std::filesystem::absolute(file.path).parent_path());
  for (const TuningEntry& stored : open_for_tuning(file.path).entries) {
    if (std::ranges::count(file.entries, stored.key, &TuningEntry::key) == 0)
      file.entries.push_back(stored);
  }
  if (std::ranges::count(file.entries, entry.key, &TuningEntry::key) == 0)
    file.entries.push_back(entry);
  write_whole(file.path, file.as_json());
}

/// The four cases that make one entry, as indices into the plan's.
struct EntryCases {
  TuningKey key;
  std::size_t tuned;
  std::size_t tuned_late;
  std::size_t library;
  std::size_t library_late;

  [[nodiscard]] std::array<std::size_t, 4> all() const {
    return {tuned, tuned_late, library, library_late};
  }
};

/// The entries of the plan that `file` lacks. Two placements may seat few ranks alike, and then
/// make one entry.
std::vector<EntryCases> entries_missing_from(const TuningFile& file, const Plan& plan) {
  std::vector<EntryCases> missing;
  for (const Case& planned : plan.cases) {
    const TuningKey key = TuningKey::of(plan.team_set_of(planned), planned.wait);
    if (planned.spec.algorithm->baseline ||
        std::ranges::count(missing, key, &EntryCases::key) > 0 ||
        std::ranges::count(file.entries, key, &TuningEntry::key) > 0)
      continue;
    const auto index_of = [&](bool is_mpi_barrier, std::string_view pattern) -> std::size_t {
      return std::ranges::find_if(plan.cases,
                                  [&](const Case& other) {
                                    return other.team_set == planned.team_set &&
                                           other.pattern.kind->name == pattern &&
                                           other.spec.algorithm->baseline == is_mpi_barrier &&
                                           (is_mpi_barrier || other.wait == planned.wait);
                                  }) -
             plan.cases.begin();
    };
    missing.push_back({.key = key,
                       .tuned = index_of(false, "back-to-back"),
                       .tuned_late = index_of(false, "late"),
                       .library = index_of(true, "back-to-back"),
                       .library_late = index_of(true, "late")});
  }
  return missing;
}

/// The entry that the four cases give, or nothing unless all have passed their checks and rounds.
std::optional<TuningEntry> entry_of(const EntryCases& cases, const SampleLog& log) {
  const Results results = summarize(log, {});
  const auto is_timed = [&](std::size_t index) {
    const CaseResult& each = results.cases.at(index);
    return each.time_ns && std::ssize(each.samples_ns) == log.plan.rounds;
  };
  if (!std::ranges::all_of(cases.all(), is_timed)) return std::nullopt;
  const auto ns_of = [&](std::size_t index) { return results.cases[index].time_ns.value().median; };
  return TuningEntry{.key = cases.key,
                     .barrier = log.cases[cases.tuned].choice.chosen,
                     .placement = std::string(
                         to_string(log.plan.team_set_of(log.plan.cases[cases.tuned]).placement)),
                     .ns = ns_of(cases.tuned),
                     .late_ns = ns_of(cases.tuned_late),
                     .library_ns = ns_of(cases.library),
                     .library_late_ns = ns_of(cases.library_late)};
}

/// Races for one entry after the other, and stores each at once, so that a stopped run can resume.
void race_and_store(Experiment& experiment, TuningFile& file, bool quiet) {
  Director& director = experiment.director();
  const std::vector<EntryCases> missing = entries_missing_from(file, director.log.plan);
  double left_ns = 0;
  for (const EntryCases& each : missing) left_ns += thorough_effort.for_ranks(each.key.ranks);
  for (const EntryCases& cases : missing) {
    if (director.should_stop()) return;
    if (!quiet) {
      print_progress(fmt::format("race {} of {}, at {}; about {:.0f} s left",
                                 &cases - missing.data() + 1, missing.size(),
                                 counted(cases.key.ranks, "rank"), left_ns / 1e9));
    }
    const auto is_of_entry = [&](std::size_t index) {
      return std::ranges::count(cases.all(), index) > 0;
    };
    experiment.check(is_of_entry);
    experiment.measure(is_of_entry);
    left_ns -= thorough_effort.for_ranks(cases.key.ranks);
    if (const std::optional<TuningEntry> entry = entry_of(cases, director.log))
      add_to_file(file, *entry);
  }
}

/// The table of all entries, of which the file had `earlier` ones before this run, and how to use
/// them.
std::string winners_report(const TuningFile& file, std::size_t earlier, const Results& results) {
  Grid grid({"winner", "placement", "wait", "ranks", "ns", "speed-up", "late: ns", "speed-up"}, 3);
  std::vector<TuningEntry> entries = file.entries;
  std::erase_if(entries, [](const TuningEntry& each) { return !each.fault().empty(); });
  std::ranges::stable_sort(entries, {}, [](const TuningEntry& each) { return each.key.ranks; });
  for (const TuningEntry& each : entries) {
    grid.add({each.barrier, each.placement, wait_names.at(static_cast<std::size_t>(each.key.wait)),
              std::to_string(each.key.ranks), format_number(each.ns),
              format_number(each.library_ns / each.ns), format_number(each.late_ns),
              format_number(each.library_late_ns / each.late_ns)},
             each.key.oversubscribed ? "oversubscribed: these times show the scheduler" : "");
  }
  std::string text = heading(results) + "\n" + grid.render() + "\n";
  if (earlier > 0)
    text += paragraph(
        "",
        fmt::format("The file had {} of these already. To measure all anew, remove it.", earlier));
  if (!results.complete) return text + "The same command goes on from here.\n";
  std::set<std::string> plugin_options;
  std::set<std::string> cautions;
  for (const TuningEntry& each : entries) {
    const AlgorithmSpec winner = Catalogue().parse_one(each.barrier);
    plugin_options.insert(plugin_option(*winner.algorithm));
    cautions.insert(unchecked_ordering(winner, results.environment));
  }
  const std::string options =
      fmt::format("--tuning {}{}", shell_word(file.path), fmt::join(plugin_options, ""));
  return fmt::format(
      "{}{}{}", text, fmt::join(cautions, ""),
      command_for(results.log->plan.team_sets.back(), options, "them", results.environment));
}

/// Fixes the cases that `tune` times. The user may still choose rank counts, placements and waits.
void set_axes(Request& request, const Catalogue& catalogue) {
  Axes& axes = request.axes;
  axes.algorithms = catalogue.parse("tuned:effort=thorough");
  axes.patterns = parse_patterns("back-to-back,late");
  request.sampling.rounds = 10;
  if (axes.ranks.empty()) axes.ranks = {parse_rank_counts("pow2"), parse_rank_counts("all")};
  if (axes.placements == std::vector{Placement::automatic})
    axes.placements = {Placement::compact, Placement::spread};
  for (std::optional<Wait>& wait : axes.waits) {
    wait = wait.value_or(Wait::adaptive);
    if (!is_for_applications(*wait))
      throw Error("tune takes the waits that programs get: adaptive, nap");
  }
}

void require_ranks_of_one_node(const Plan& plan) {
  for (const TeamSet& team_set : plan.team_sets) {
    if (team_set.size() < 2) throw Error("tune needs two ranks or more: start one for each core");
    if (team_set.nodes > 1)
      throw Error(fmt::format("tune measures one node, and these ranks are on {}", team_set.nodes));
  }
}

void warn_of_unknown_winners(const TuningFile& file) {
  for (const TuningEntry& entry : file.entries) {
    if (const std::string fault = entry.fault(); !fault.empty()) {
      print_warning("unknown-winner",
                    fmt::format("in '{}', {}. If it is a plug-in's, give that with --plugin; "
                                "otherwise mend or remove the entry",
                                file.path, fault));
    }
  }
}

int tune(Request& request, const Launch& launch) {
  if (request.outputs.size() != 1) throw Error("tune needs one file for its winners: -o node.json");
  set_axes(request, launch.catalogue);
  const std::string path = std::exchange(request.outputs, {}).front().path;
  // The user is told of each race, and not of the rounds within it.
  const bool quiet = std::exchange(request.quiet, true);

  const PlannedLaunch planned = plan_launch(request, launch);
  TuningFile file;
  planned.on_rank_0([&] {
    require_ranks_of_one_node(planned.plan);
    file = open_for_tuning(path);
    warn_of_unknown_winners(file);
  });
  const auto text = [&, earlier = file.entries.size()](const Results& results) {
    return winners_report(file, earlier, results);
  };
  return run_experiment(planned, text, [&](Experiment& experiment) {
    race_and_store(experiment, file, quiet);
    return experiment.report(experiment.analyse());
  });
}

using enum OptionGroup;

const Register<Command> tune_command({
    .syntax = {"tune",
               "Store this node's fastest barriers, for programs",
               {counting, placing, waiting, launching},
               {"--ranks", "--placement", "--wait", "--out"},
               {"mpiexec -n 8 barrier-bench tune -o node.json"}},
    .on_all_ranks = tune,
});

}  // namespace
}  // namespace barrier_bench::internal

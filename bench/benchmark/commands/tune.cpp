// tune: race once for each rank count and placement, and store the winners for programs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "benchmark/cli/values.hpp"
#include "benchmark/commands/experiment.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/measure/rounds.hpp"
#include "benchmark/report/grid.hpp"
#include "benchmark/report/next_step.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"
#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/tuning_file.hpp"
#include "support/files.hpp"

namespace barrier_bench::internal {
namespace {

/// Those of an earlier run stay, so that it can be resumed or added to.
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

/// The cases of one team set: `tuned` under one wait, and the library, back to back and late.
struct Heat {
  TuningKey key;
  std::vector<std::size_t> cases{};
};

/// Two placements may seat few ranks alike, and then race once.
std::vector<Heat> heats_missing_from(const TuningFile& file, const Plan& plan) {
  std::vector<Heat> heats;
  for (const Case& planned : plan.cases) {
    const Heat heat{TuningKey::of(plan.team_set_of(planned), planned.wait)};
    if (planned.spec.algorithm->baseline || std::ranges::count(heats, heat.key, &Heat::key) > 0 ||
        std::ranges::count(file.entries, heat.key, &TuningEntry::key) > 0)
      continue;
    std::vector<std::size_t>& cases = heats.emplace_back(heat).cases;
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
      const Case& other = plan.cases[index];
      if (other.team_set == planned.team_set &&
          (other.spec.algorithm->baseline || other.wait == planned.wait))
        cases.push_back(index);
    }
  }
  return heats;
}

/// Nothing unless all four cases have passed their checks and rounds.
std::optional<TuningEntry> entry_of(const Heat& heat, const SampleLog& log) {
  const Results results = summarize(log, {});
  std::vector<double> ns;
  for (const std::size_t index : heat.cases) {
    const CaseResult& each = results.cases[index];
    if (!each.time_ns || std::ssize(each.samples_ns) < log.plan.rounds) return std::nullopt;
    ns.push_back(each.time_ns->median);
  }
  const TeamSet& team_set = log.plan.team_set_of(log.plan.cases[heat.cases.front()]);
  return TuningEntry{heat.key,
                     log.cases[heat.cases.front()].choice.chosen,
                     std::string(to_string(team_set.placement)),
                     ns.at(0),
                     ns.at(2),
                     ns.at(1),
                     ns.at(3)};
}

void race_and_store(const MeasureContext& context, TuningFile& file, bool quiet) {
  const std::vector<Heat> heats = heats_missing_from(file, context.log.plan);
  double left_ns = 0;
  for (const Heat& heat : heats) left_ns += thorough_effort.for_ranks(heat.key.ranks);
  for (const Heat& heat : heats) {
    if (context.director.should_stop()) return;
    if (!quiet) {
      print_progress(fmt::format("race {} of {}, at {}; about {:.0f} s left",
                                 &heat - heats.data() + 1, heats.size(),
                                 counted(heat.key.ranks, "rank"), left_ns / 1e9));
    }
    MeasureContext one = context;
    one.progress = [](const std::string&) {};
    one.takes = [&](std::size_t index) { return std::ranges::count(heat.cases, index) > 0; };
    check_and_time(one);
    left_ns -= thorough_effort.for_ranks(heat.key.ranks);
    if (const std::optional<TuningEntry> entry = entry_of(heat, context.log)) {
      file.entries.push_back(*entry);
      write_whole(file.path, file.as_json());
    }
  }
}

std::string winners(const TuningFile& file, std::size_t earlier, const Results& results) {
  Grid grid({"winner", "placement", "wait", "ranks", "ns", "speed-up", "late: ns", "speed-up"}, 3);
  std::vector<TuningEntry> entries = file.entries;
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
    // An earlier run's winner may be from a plug-in that this one lacks.
    failure_of([&] {
      const AlgorithmSpec winner = Catalogue().parse_one(each.barrier);
      plugin_options.insert(plugin_option(*winner.algorithm));
      cautions.insert(unchecked_ordering(winner, results.environment));
    });
  }
  const std::string options =
      fmt::format("--tuning {}{}", shell_word(file.path), fmt::join(plugin_options, ""));
  return fmt::format(
      "{}{}{}", text, fmt::join(cautions, ""),
      command_for(results.log->plan.team_sets.back(), options, "them", results.environment));
}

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

int tune(Request& request, const Launch& launch) {
  if (request.outputs.size() != 1) throw Error("tune needs one file for its winners: -o node.json");
  set_axes(request, launch.catalogue);
  const std::string path = std::exchange(request.outputs, {}).front();
  std::optional<TuningFile> file;
  std::size_t earlier = 0;
  const auto admit = [&](const Plan& plan) {
    for (const TeamSet& team_set : plan.team_sets) {
      if (team_set.size() < 2) throw Error("tune needs two ranks or more: start one for each core");
      if (team_set.nodes > 1)
        throw Error(
            fmt::format("tune measures one node, and these ranks are on {}", team_set.nodes));
    }
    earlier = file.emplace(open_for_tuning(path)).entries.size();
  };
  return run_experiment(
      request, launch,
      {.admit = admit,
       .measure = [&](auto& context) { race_and_store(context, file.value(), request.quiet); },
       .report = [&](const Results& results) { return winners(file.value(), earlier, results); }});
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

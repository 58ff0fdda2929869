#include "benchmark/report/next_step.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmark/analysis/winners.hpp"
#include "benchmark/report/text.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// How to have a launcher bind ranks as they were timed.
struct Binding {
  /// The launcher's options, and what they cannot reproduce.
  std::string options;
  std::string difference{};
};

/// The launcher's options that put a program's ranks on the CPUs on which the barrier was timed.
Binding binding_of(const TeamSet& team_set, const Environment& environment) {
  if (!team_set.pinned) return {"", "Add the binding that this run's launcher had, if any."};
  const auto lies_as = [&](Placement placement) {
    const std::vector<int>& order = environment.cpus_in_order.at(placement);
    return order.size() >= team_set.cpus.size() &&
           std::ranges::equal(team_set.cpus, std::span(order).first(team_set.cpus.size()));
  };
  const bool by_core = lies_as(Placement::compact) && team_set.size() <= environment.cores;
  const std::string measured =
      fmt::format("The ranks were timed on CPUs {}", format_cpus(team_set.cpus));
  if (environment.hosts > 1)
    return {"", "Add your launcher's options for the hosts, and bind the ranks to cores."};
  if (environment.mpi.name == "MPICH") {
    if (by_core) return {"-bind-to core"};
    if (lies_as(Placement::smt)) return {"-bind-to hwthread"};
    return {fmt::format("-bind-to user:{}", fmt::join(team_set.cpus, ","))};
  }
  if (environment.mpi.name != "Open MPI")
    return {"", measured + "; have your launcher bind them so."};
  if (by_core) return {"--map-by core --bind-to core"};
  if (lies_as(Placement::smt)) return {"--use-hwthread-cpus --map-by hwthread --bind-to hwthread"};
  return {fmt::format("--map-by {} --bind-to core",
                      team_set.placement == Placement::spread ? "socket" : "core"),
          measured + "; this binding may pick others, and a rankfile would give just those."};
}

}  // namespace

std::string plugin_option(const Algorithm& algorithm) {
  return algorithm.plugin.file.empty() ? "" : " --plugin " + shell_word(algorithm.plugin.file);
}

std::string unchecked_ordering(const AlgorithmSpec& spec, const Environment& environment) {
  const Algorithm& algorithm = *spec.algorithm;
  if (!algorithm.is_plugin() || algorithm.schedule || spec.transport() != Transport::shm) return {};
  const std::string& source = algorithm.plugin.source;
  return paragraph(
             "",
             fmt::format(
                 "The memory ordering of {} is not checked by this run, and a processor may hide a "
                 "fault in it. Before a program relies on it, run{}:",
                 spec.name(), source.empty() ? " this with its source" : "")) +
         fmt::format("  {} -n 2 {} verify --plugin {} -a {}\n", shell_word(environment.launcher),
                     our_program("barrier-bench"), source.empty() ? "FILE.cpp" : shell_word(source),
                     shell_word(spec.name()));
}

std::string command_for(const TeamSet& team_set, const std::string& options, std::string_view what,
                        const Environment& environment) {
  const auto [binding, difference] = binding_of(team_set, environment);
  return (difference.empty() ? "" : paragraph("", difference)) +
         fmt::format(
             "To get {} in your own MPI program, unmodified:\n  {} -n {} {}{} {} ./your-program\n",
             what, shell_word(environment.launcher), team_set.size(),
             binding.empty() ? "" : binding + " ", our_program("barrier-run"), options);
}

std::string how_to_save_and_plot(const Environment& environment) {
  std::string file = "run.json";
  std::error_code unknown;
  for (int count = 2; std::filesystem::exists(file, unknown); ++count)
    file = fmt::format("run-{}.json", count);
  std::string options;
  for (const std::string& word : std::span(environment.command).subspan(1))
    options += " " + shell_word(word);
  return fmt::format(
      "Nothing was saved. To save a run and plot it:\n  {} -n {} {}{} -o {} && {} {}\n",
      shell_word(environment.launcher), environment.launched_ranks, our_program("barrier-bench"),
      options, file, our_program("barrier-plot"), file);
}

std::string how_to_get(const Group& group, const Environment& environment) {
  std::vector<const CaseResult*> candidates = winners_of(group);
  const auto winners = std::ssize(candidates);
  candidates.insert(candidates.end(), group.ranked.begin(), group.ranked.end());
  const auto usable = std::ranges::find_if(candidates, [](const CaseResult* result) {
    return result->time_ns && result->planned->spec.algorithm->unfit_for_programs().empty();
  });
  if (usable == candidates.end()) return {};
  const Case& planned = *(*usable)->planned;
  const AlgorithmSpec& spec = planned.spec;
  std::string text;
  if (!spec.algorithm->baseline && !is_for_applications(planned.wait)) {
    text = paragraph(
        "",
        fmt::format("The times above are with --wait {}. In a program, a waiting rank must also "
                    "keep MPI's messages moving, which costs a few ns; --wait adaptive times that.",
                    planned.wait_name()));
  }
  text += unchecked_ordering(spec, environment);
  if (planned.pattern.kind->form == Form::split) {
    return fmt::format(
        "{}In your own program:\n  barrier_bench::make_split_barrier(communicator, \"{}\")\n", text,
        spec.full_name());
  }
  if (spec.algorithm->name == "mpi-barrier") {
    const std::string& variables = (*usable)->log->variables;
    return variables.empty()
               ? "MPI_Barrier is the fastest of these that a program can use.\n"
               : fmt::format("To get it in your own MPI program, set:\n  {}\n", variables);
  }

  std::string options = "-a " + shell_word(spec.full_name());
  if (planned.wait == Wait::nap) options += " --wait nap";
  options += plugin_option(*spec.algorithm);
  const bool wins = usable - candidates.begin() < winners;
  return text + command_for(*(*usable)->team_set, options,
                            wins ? "it" : "the fastest that is fit for it", environment);
}

}  // namespace barrier_bench::internal

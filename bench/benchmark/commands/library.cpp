// library: what MPI_Barrier does here, and how the library's other barriers compare.
#include <fmt/format.h>

#include <algorithm>

#include "benchmark/commands/experiment.hpp"
#include "benchmark/report/diagrams.hpp"
#include "benchmark/report/settings_files.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

bool has_message_counter(const Library& library) {
  return std::ranges::count(library.tools().pvars(), library.dialect().message_counter(),
                            &PerformanceVariable::name) > 0;
}

std::string pvar_list(const Library& library) {
  std::string lines;
  for (const PerformanceVariable& variable : library.tools().pvars()) {
    if (!variable.readable()) continue;
    const std::string description = split(variable.description, '\n').front();
    lines += fmt::format("  {:<38} {:<10} {:.45}{}\n", variable.name, variable.class_name(),
                         description, description.size() > 45 ? "..." : "");
  }
  const std::string hint = library.dialect().how_to_get_pvars();
  if (lines.empty()) return paragraph("", "Performance variables: none; " + hint + ".");
  const bool lacks_counter =
      !library.dialect().message_counter().empty() && !has_message_counter(library);
  return "Performance variables, for --pvar\n" + lines +
         (lacks_counter ? paragraph("  ", hint) : "");
}

/// The text of each table of the messages that MPI_Barrier was seen to send.
std::string observed_matrices(const Results& results, const LibraryFindings& findings) {
  std::string text;
  for (const Group& group : groups_of(results)) {
    for (const ObservedMessages& observed : findings.observed) {
      if (observed.case_name != group.baseline->planned->name) continue;
      text += "\nMessages of one MPI_Barrier, from row to column [observed]\n" +
              signal_matrix(observed.matrix);
    }
  }
  return text;
}

using Variables = std::map<std::string, std::string>;

/// The variables as NAME=value words for a shell.
std::string assignments(const Variables& variables) {
  std::string text;
  for (const auto& [name, value] : variables)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, shell_word(value));
  return text;
}

/// The command for a sweep that compares the default, the `advised` variables, and each suggestion
/// that needs a launch of its own.
std::string sweep_to_try(const LibraryFindings& findings, const Variables& advised,
                         const std::filesystem::path& folder) {
  if (findings.suggestions.empty()) return {};
  std::string text = "\n";
  std::string sets = "--set default=";
  if (!advised.empty()) sets += " --set " + shell_word("advised=" + assignments(advised));
  for (const Suggestion& each : findings.suggestions) {
    text += paragraph("", fmt::format("Try {} too: {}.", each.name, each.what_it_is));
    sets += fmt::format(" --set {}={}={}", plain_name(each), each.setting.environment_name,
                        each.setting.environment_value);
  }
  return text + fmt::format("This sweep settles it:\n  {} -n {} -o {} {} -- -a mpi-barrier{}\n",
                            our_program("barrier-sweep"), findings.suggested_for,
                            shell_word((folder / "sweep").string()), sets,
                            findings.wins.size() > 1 ? " --ranks pow2,all" : "");
}

std::string library_report(const Results& results, const Library& library,
                           const std::optional<std::string>& folder) {
  const LibraryFindings findings = results.findings.value_or(LibraryFindings{});
  std::string text = heading(results) + "\nControl variables [observed]\n";
  for (const auto& [name, value] : findings.controls) {
    text += paragraph(fmt::format("  {:<44} ", name), value.empty() ? "(empty)" : value);
  }
  text += "\n" + pvar_list(library) + "\nWhat MPI_Barrier does here\n";
  for (const auto& [observed, sentence] : findings.statements) {
    text += paragraph(observed ? "  [observed] " : "  [source]   ", sentence);
  }
  text += observed_matrices(results, findings) + ranking(results) + "\n" +
          paragraph("", findings.verdict);
  if (!findings.advice.empty()) text += fmt::format("  {}\n", assignments(findings.advice));
  if (!folder || !results.complete)
    return text + sweep_to_try(findings, findings.advice, "library");

  const Variables written = write_settings(*folder, findings, library.dialect());
  const std::string script =
      shell_word((std::filesystem::absolute(*folder) / "settings.sh").string());
  text += written.empty() ? fmt::format("{} sets nothing, and says why.\n", script)
                          : fmt::format("To launch with the clear wins:\n  . {}\n", script);
  return text + sweep_to_try(findings, written, *folder);
}

int examine_library(Request& request, const Launch& launch) {
  const Catalogue& catalogue = launch.catalogue;
  const Library& library = launch.library;
  std::string names = "mpi-barrier";
  for (const Variant& variant : library.variants()) names += ",mpi-barrier:variant=" + variant.name;
  const std::vector<AlgorithmSpec> own = catalogue.parse(names);
  request.axes.algorithms.insert(request.axes.algorithms.begin(), own.begin(), own.end());
  if (has_message_counter(library)) request.pvars.push_back(library.dialect().message_counter());

  const PlannedLaunch planned = plan_launch(request, launch, Topic::library);
  const std::optional<std::string>& folder = request.settings_folder;
  planned.on_rank_0([&] {
    if (folder) prepare_settings_folder(*folder);
  });
  const auto text = [&](const Results& results) {
    return library_report(results, library, folder);
  };
  return run_experiment(planned, text, [](Experiment& experiment) {
    experiment.check();
    experiment.measure();
    return experiment.report(experiment.analyse());
  });
}

using enum OptionGroup;

const Register<Command> library_command({
    .syntax = {"library",
               "Show what MPI_Barrier does, and time its variants",
               {selection, counting, placing, teaming, waiting, launching, timing, advising},
               {"--ranks", "--settings", "--pvar", "--out"},
               {"mpiexec -n 8 barrier-bench library --ranks pow2 --settings fast"}},
    .on_all_ranks = examine_library,
});

}  // namespace
}  // namespace barrier_bench::internal

// library: what MPI_Barrier does here, and how the library's other barriers compare.
#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "experiment.hpp"
#include "library/conclusions.hpp"
#include "measure/rounds.hpp"
#include "report/diagrams.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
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

std::string observed_matrices(const Results& results, const Findings& findings) {
  std::string text;
  for (const Group& group : groups_of(results)) {
    for (const ObservedMessages& observed : findings.observed) {
      if (observed.case_name != group.baseline->spec->name) continue;
      text += "\nMessages of one MPI_Barrier, from row to column [observed]\n" +
              signal_matrix(observed.matrix);
    }
  }
  return text;
}

std::string report(const Results& results, const Library& library) {
  const Findings findings = results.findings.value_or(Findings{});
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
  if (findings.advice.empty()) return text;
  text += " ";
  for (const auto& [name, value] : findings.advice) text += fmt::format(" {}={}", name, value);
  return text + "\n";
}

}  // namespace

int library_command(const Options& given, Catalogue catalogue) {
  const Library library(catalogue);
  Options options = given;
  std::string algorithms = "mpi-barrier";
  for (const Variant& variant : library.variants()) {
    algorithms += ",mpi-barrier:variant=" + variant.name;
  }
  options.algorithms = given.algorithms ? algorithms + "," + *given.algorithms : algorithms;
  if (has_message_counter(library)) options.pvars.push_back(library.dialect().message_counter());

  return conduct(
      options, catalogue, library,
      {.direct = check_and_time,
       .annotate =
           [&](Results& results) { results.findings = conclude(results, library, catalogue); },
       .report = [&](const Results& results) { return report(results, library); }});
}

}  // namespace barrier_bench

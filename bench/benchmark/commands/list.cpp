// --list
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "benchmark/commands/command.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/text.hpp"
#include "runtime/catalogue/parameters.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

std::string describe_for_list(const Parameter& parameter) {
  return fmt::format("{}={} ({}): {}", parameter.name, to_string(parameter.default_value),
                     valid_values(parameter), parameter.summary);
}

std::string describe_algorithm(const Algorithm& algorithm) {
  std::vector<std::string_view> transports;
  transports.reserve(algorithm.transports().size());
  for (const Transport transport : algorithm.transports())
    transports.push_back(to_string(transport));
  const std::string head = fmt::format("  {:<19} {:<12} ", algorithm.name,
                                       fmt::format("{}", fmt::join(transports, ",")));
  const std::string indent(35, ' ');

  std::string text = paragraph(head, algorithm.summary);
  for (const Parameter& parameter : algorithm.parameters) {
    text += paragraph(indent, describe_for_list(parameter));
  }
  if (!algorithm.shm_parameters().empty()) {
    text += paragraph(
        indent, fmt::format("over shm: {}", fmt::join(names_of(algorithm.shm_parameters()), ", ")));
  }
  if (algorithm.form == Form::whole) text += paragraph(indent, "no split form");
  if (!algorithm.unavailable.empty()) {
    text += paragraph(indent, "not available: " + algorithm.unavailable);
  }
  return text;
}

int print_list(const Request& /*request*/, const Catalogue& catalogue) {
  std::string ours;
  std::string baselines;
  std::map<std::string, Parameter> shm_parameters;
  for (const AlgorithmSpec& spec : catalogue.all()) {
    (spec.algorithm->baseline ? baselines : ours) += describe_algorithm(*spec.algorithm);
    for (const Parameter& parameter : spec.algorithm->shm_parameters()) {
      shm_parameters.emplace(parameter.name, parameter);
    }
  }
  std::string text =
      fmt::format("Algorithms\n{}\nBaselines\n{}\nParameters over shm\n", ours, baselines);
  for (const auto& [name, parameter] : shm_parameters)
    text += paragraph("  ", describe_for_list(parameter));
  print_result(text + "\n`barrier-bench library` lists the choices of mpi-barrier:variant=NAME.\n");
  return 0;
}

const Register<Command> list_command({
    .syntax = {"--list", "List the algorithms and their parameters"},
    .without_mpi = print_list,
});

}  // namespace
}  // namespace barrier_bench::internal

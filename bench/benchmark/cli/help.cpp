#include "benchmark/cli/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmark/cli/google_flags.hpp"

namespace barrier_bench::internal {
namespace {

std::string help_row(const std::string& name, const std::string& text, bool whole) {
  std::vector<std::string> lines = split(text, '\n');
  if (!whole) lines.resize(1);
  return fmt::format("  {:<20}  {}\n", name, fmt::join(lines, "\n" + std::string(24, ' ')));
}

bool takes_option(const CommandSyntax& command, const Option& option) {
  return std::ranges::count(command.options, option.group) > 0;
}

std::string option_rows(const std::function<bool(const Option&)>& shows, bool whole) {
  std::string text;
  for (const Option& option : all_options()) {
    const std::string names =
        fmt::format("{} {}", fmt::join(split(option.names, ','), ", "), option.value_name);
    if (shows(option)) text += help_row(names, option.help, whole);
  }
  return text;
}

std::string example_rows(const CommandSyntax& command) {
  std::string text;
  for (const std::string& example : command.examples) text += "  $ " + example + "\n";
  return text;
}

}  // namespace

std::string help_text(const CommandSyntax& command, const std::vector<CommandSyntax>& commands,
                      bool whole) {
  const auto is_shown = [&](const Option& option) {
    return takes_option(command, option) &&
           (whole || std::ranges::count(command.common, split(option.names, ',').back()) > 0);
  };
  const bool is_main = command.name.empty();
  std::string options = option_rows(is_shown, whole);
  std::string others = is_main ? "\nCommands, each with its own --help:\n" : "";
  std::string their_options;
  std::string examples = example_rows(command);
  for (const CommandSyntax& other : commands) {
    if (!is_main || other.name.empty()) continue;
    (other.name.starts_with("--") ? options : others) += help_row(other.name, other.summary, whole);
    if (!whole) continue;
    const std::string own = option_rows(
        [&](const Option& option) {
          return takes_option(other, option) && !takes_option(command, option);
        },
        whole);
    if (!own.empty()) their_options += fmt::format("\nFurther options of {}:\n{}", other.name, own);
    examples += example_rows(other);
  }
  options +=
      whole ? help_row("--plugin FILE", "Your own algorithms, as .cpp or .so; repeatable", whole) +
                  help_row("--version", "Also names the launcher of this build", whole)
            : help_row("--help-all", "All options", whole);
  if (whole && is_main) {
    options += "\nGoogle Benchmark's options:\n";
    for (const auto& [flag, text] : google_flags_help())
      options += fmt::format("  {:<36}  {}\n", flag, text);
  }
  return fmt::format("Usage: barrier-bench {} [OPTIONS]\n{}.\n\nOptions:\n{}{}{}\nExamples:\n{}{}",
                     is_main ? "[COMMAND]" : command.name, command.summary, options, others,
                     their_options, examples,
                     whole ? "\nExit status:\n  0 done; 1 a barrier was wrong or hung, or the run "
                             "was cut short; 2 bad usage or input.\n"
                           : "");
}

}  // namespace barrier_bench::internal

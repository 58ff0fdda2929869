// Sorts the arguments by option, and reads their values.
#pragma once

#include "benchmark/cli/google_flags.hpp"

namespace barrier_bench::internal {

struct CommandSyntax {
  /// Empty for what runs without a subcommand. One that begins with -- is a flag of that.
  std::string name;
  std::string summary;
  std::vector<OptionGroup> options{};
  /// The long names of those that --help shows. --help-all has the rest.
  std::vector<std::string> common{};
  std::vector<std::string> examples{};
};

struct CommandLine {
  std::vector<std::string> arguments;
  std::string command{};
  /// The help or the version, if that is what was asked for.
  std::string answer{};
  std::vector<std::string> plugins{};
  std::map<const Option*, std::vector<std::string>> given{};
  GoogleFlags google_flags{};
};

/// All throw Error. `arguments` begins with the program's name.
CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::vector<CommandSyntax>& commands);
/// All but the options that name algorithms.
Request read_request(const CommandLine& line);
void read_algorithms(const CommandLine& line, const Catalogue& catalogue, Request& request);

}  // namespace barrier_bench::internal

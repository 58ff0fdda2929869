// Sorts the arguments by option, and reads their values.
#pragma once

#include "benchmark/cli/google_flags.hpp"

namespace barrier_bench::internal {

struct CommandSyntax {
  /// The subcommand's name. It is empty for the plain run, and a name such as --list is a flag of
  /// that.
  std::string name;
  std::string summary;
  std::vector<OptionGroup> options{};
  /// The long names of the options that --help shows. --help-all has the rest.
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

/// Sorts the arguments, which begin with the program's name. This and the two below throw Error.
CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::vector<CommandSyntax>& commands);
/// Reads the values of all options but those that name algorithms.
Request read_request(const CommandLine& line);
/// Reads the remaining options, once the catalogue is complete.
void read_algorithms(const CommandLine& line, const Catalogue& catalogue, Request& request);

}  // namespace barrier_bench::internal

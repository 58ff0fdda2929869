// The command line, as typed. Lists are read where the catalogue and the machine are known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench {

enum class Command { run, verify, explain, library, list, print_text };

struct Options {
  Command command = Command::run;
  /// The help or the version, for Command::print_text.
  std::string text;
  std::vector<std::string> arguments;

  /// Comma lists. Where the default depends on the command, it is left open.
  std::optional<std::string> algorithms;
  std::string transports = "shm,mpi";
  std::optional<std::string> ranks;
  std::string placements = "auto";
  std::string waits = "auto";
  std::string patterns = "back-to-back";

  /// Left out by commands that time nothing.
  std::optional<std::string> baseline = "mpi-barrier/mpi";
  std::optional<int> rounds;
  std::int64_t min_time_ns = 2'000'000;
  std::int64_t timeout_ns = 30'000'000'000;
  std::optional<std::uint32_t> seed;
  std::optional<std::int64_t> episodes;

  std::optional<std::string> cpus;
  std::optional<std::string> core_kind;
  std::optional<std::string> topology;

  std::vector<std::string> outputs;
  std::vector<std::string> plugins;
  std::vector<std::string> pvars;
  std::string label;
  bool quiet = false;
  bool json = false;
};

/// `arguments` begins with the program's name. Throws Error.
Options parse_command_line(const std::vector<std::string>& arguments);

}  // namespace barrier_bench

// A subcommand is a file that registers one Command.
#pragma once

#include "benchmark/cli/command_line.hpp"
#include "benchmark/launch/home.hpp"
#include "benchmark/mpi_library/library.hpp"
#include "support/registry.hpp"

namespace barrier_bench::internal {

/// What a rank has once MPI runs.
struct Launch {
  const Catalogue& catalogue;
  const Library& library;
  const Home& home;
};

/// A subcommand. It has one of the two functions, or both if it takes --dry-run. The functions
/// return the exit status, and throw Error for status 2.
struct Command {
  CommandSyntax syntax;
  /// Collective over MPI_COMM_WORLD.
  int (*on_all_ranks)(Request&, const Launch&) = nullptr;
  int (*without_mpi)(const Request&, const Catalogue&) = nullptr;
};

}  // namespace barrier_bench::internal

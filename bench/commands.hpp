// The subcommands, one file each. They return the exit status, and throw Error for status 2.
#pragma once

#include "options.hpp"
#include "runtime/catalogue.hpp"

namespace barrier_bench {

/// These three are collective over MPI_COMM_WORLD.
int run_command(const Options& options, Catalogue catalogue);
int verify_command(const Options& options, Catalogue catalogue);
int library_command(const Options& options, Catalogue catalogue);

/// These two need no MPI.
int explain_command(const Options& options, const Catalogue& catalogue);
int list_command(const Catalogue& catalogue);

}  // namespace barrier_bench

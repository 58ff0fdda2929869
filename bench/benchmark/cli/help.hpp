#pragma once

#include "benchmark/cli/command_line.hpp"

namespace barrier_bench::internal {

/// One screen of help on `command`. With `whole` it is the complete help, of which the man page is
/// made.
std::string help_text(const CommandSyntax& command, const std::vector<CommandSyntax>& commands,
                      bool whole);

}  // namespace barrier_bench::internal

// `library --settings`: what makes the MPI library itself fastest, as files to launch with.
#pragma once

#include <filesystem>

#include "benchmark/analysis/findings.hpp"

namespace barrier_bench::internal {

/// Makes the folder. Throws Error unless its settings.sh can be written.
void prepare_settings_folder(const std::filesystem::path& folder);

/// Writes settings.sh with the clear wins, any rules file that it names, and a script for each
/// suggestion. Returns the variables of settings.sh.
std::map<std::string, std::string> write_settings(const std::filesystem::path& folder,
                                                  const LibraryFindings& findings,
                                                  const Dialect& dialect);

/// "coll-sm": for its set in a sweep, and for its script.
std::string plain_name(const Suggestion& suggestion);

}  // namespace barrier_bench::internal

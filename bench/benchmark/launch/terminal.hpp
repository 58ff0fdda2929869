// All that the program prints goes through here: results to standard output, the rest to
// standard error.
#pragma once

#include <string_view>

namespace barrier_bench::internal {

/// From now on, what an MPI library or a plug-in prints goes to standard error.
void reserve_standard_output();

/// Throws Error if standard output does not take it all.
void print_result(std::string_view text);
void print_progress(std::string_view line);
void print_warning(std::string_view code, std::string_view message);
void print_error(std::string_view message);

}  // namespace barrier_bench::internal

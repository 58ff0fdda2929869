// Google Benchmark's flags, with its spellings. Each is another name for something of ours.
#pragma once

#include "benchmark/cli/request.hpp"

namespace barrier_bench::internal {

/// The flags' values, by the name that follows `--benchmark_`. A flag without a value has "true".
using GoogleFlags = std::map<std::string, std::string>;

/// Takes the flags out of `words`. Throws Error for one that has no meaning here.
GoogleFlags take_google_flags(std::vector<std::string>& words);
/// The flags that variables such as BENCHMARK_FILTER give.
GoogleFlags google_flags_in_environment();

/// Puts the flags into `request`, after our own options have been read. Throws Error.
void apply_google_flags(const GoogleFlags& flags, Request& request);

/// For --help-all: each flag with its value, and what it does.
std::vector<std::pair<std::string, std::string>> google_flags_help();

}  // namespace barrier_bench::internal

#pragma once

#include "runtime/catalogue.hpp"

namespace barrier_bench {

/// Loads the files, and returns the catalogue with what they added. Throws Error.
Catalogue load_plugins(const std::vector<std::string>& files);

/// The algorithms with their default parameters, latest first, for comparing between ranks.
std::vector<std::string> declarations();

}  // namespace barrier_bench

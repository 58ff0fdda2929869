// The machine-readable forms. docs/result-format.md describes them.
#pragma once

#include "measure/results.hpp"

namespace barrier_bench {

std::string results_as_json(const Results& results);
std::string results_as_csv(const Results& results);

}  // namespace barrier_bench

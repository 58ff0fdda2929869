#pragma once

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

/// The machine, the MPI library and the method.
std::string heading(const Results& results);

/// A ranked table for each group, with the details of its pattern and its performance variables.
std::string ranking(const Results& results);

}  // namespace barrier_bench::internal

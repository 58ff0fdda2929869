#pragma once

#include "runtime/catalogue/algorithm.hpp"

namespace barrier_bench::internal {

inline bool is_tuned(const AlgorithmSpec& spec) { return spec.algorithm->name == "tuned"; }

}  // namespace barrier_bench::internal

#pragma once

#include <string>

#include "runtime/model/latency_map.hpp"

namespace barrier_bench::internal {

/// The lower triangle, as the core-to-core-latency tool writes it.
std::string matrix_as_csv(const PairTable& table);

}  // namespace barrier_bench::internal

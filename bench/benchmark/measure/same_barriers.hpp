#pragma once

#include "benchmark/measure/sample_log.hpp"

namespace barrier_bench::internal {

/// Sets `same_as` where cases differ in name alone: at 2 ranks, most schedules are one of two.
void mark_same_barriers(SampleLog& log);

}  // namespace barrier_bench::internal

// The checks that `verify` has for barriers on words alone. Both need a helper program.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// Checks memory ordering in the model checker, which needs none of the job's ranks.
void check_ordering(Director& director);

/// Runs the cases that have passed so far on words that start just below 2^31 and 2^32.
void check_wrap_around(Director& director);

}  // namespace barrier_bench::internal

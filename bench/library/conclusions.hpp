// Puts what is known of the library together with what was measured.
#pragma once

#include "library/library.hpp"
#include "measure/results.hpp"

namespace barrier_bench {

Findings conclude(const Results& results, const Library& library, const Catalogue& catalogue);

}  // namespace barrier_bench

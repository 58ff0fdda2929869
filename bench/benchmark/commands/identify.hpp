#pragma once

#include "benchmark/analysis/launch_identity.hpp"
#include "benchmark/cli/request.hpp"

namespace barrier_bench::internal {

/// The launch's identity. It is the same for a run and for its --dry-run, through which a sweep
/// learns what would run now.
LaunchIdentity identify_launch(const Request& request, const Machine& machine);

}  // namespace barrier_bench::internal

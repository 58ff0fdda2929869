// --dry-run: what a run would measure, and about how long that would take.
#pragma once

#include "benchmark/cli/request.hpp"

namespace barrier_bench::internal {

/// Imagines a rank on each core of --topology, or on each core of this machine that the process may
/// use.
Machine imagine_machine(const Request& request);

/// Describes the plan as text, or under --json as JSON. Throws Error where the run itself would be
/// refused.
std::string describe_run(const Request& request, const Catalogue& catalogue,
                         const Machine& machine);

}  // namespace barrier_bench::internal

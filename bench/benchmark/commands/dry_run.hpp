// --dry-run: what a run would measure, and about how long that would take.
#pragma once

#include "benchmark/cli/request.hpp"

namespace barrier_bench::internal {

/// A rank on each core of --topology, or on each of this machine that the process may use.
Machine imagine_machine(const Request& request);

/// As text, or under --json as JSON. Throws Error where the run itself would be refused.
std::string describe_run(const Request& request, const Catalogue& catalogue,
                         const Machine& machine);

}  // namespace barrier_bench::internal

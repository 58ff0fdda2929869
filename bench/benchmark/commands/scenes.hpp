// The machines, placements and rank counts that `explain` is asked about.
#pragma once

#include "benchmark/cli/request.hpp"
#include "benchmark/report/explanation.hpp"

namespace barrier_bench::internal {

/// A scene for each rank count and placement, as yet without explanations. Throws Error if so many
/// `algorithms` would pass a limit there.
std::vector<Scene> list_scenes(const Request& request, std::size_t algorithms);

}  // namespace barrier_bench::internal

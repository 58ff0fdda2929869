// Room for a step that may be called on a small stack, such as a user-level thread's.
#pragma once

#include <functional>

namespace barrier_bench::internal {

/// Runs `step` on this thread, and on another stack unless this one is known to have room. hwloc
/// and the collectives of MPICH 4.0 need far more than a barrier does.
void with_deep_stack(const std::function<void()>& step);

}  // namespace barrier_bench::internal

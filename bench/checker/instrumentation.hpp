// Notices when a barrier does something that the model checker cannot follow.
#pragma once

#include <cstddef>
#include <span>

namespace barrier_bench::model {

/// From now on, `give_up` gets the cause if a plug-in reaches `words` other than through Word, or
/// calls the futex itself. It must not return.
void watch_for_bypasses(std::span<const std::byte> words, void (*give_up)(const char* cause));

}  // namespace barrier_bench::model

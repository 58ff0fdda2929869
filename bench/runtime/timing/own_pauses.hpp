// Tells a barrier's own rare pauses from the node's noise. One hold-up looks like the other, but
// noise also strikes loops that run no such barrier, and at the same rate.
#pragma once

#include <optional>
#include <span>

#include "runtime/timing/stretches.hpp"

namespace barrier_bench::internal {

/// Both figures are shares of the loops' quiet time.
struct OwnPauses {
  double share;
  /// Half the width of the 95% interval.
  double margin;
};

/// How much longer `loops` were held up than `noise_alone` accounts for. Nothing if chance could
/// explain that.
std::optional<OwnPauses> find_own_pauses(std::span<const LoopTime> loops,
                                         std::span<const LoopTime> noise_alone);

}  // namespace barrier_bench::internal

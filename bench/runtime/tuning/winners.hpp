// A host may move a virtual machine's CPUs nearer or farther, and another barrier is then the best.
// So `tuned` keeps a winner for each speed that it has seen the machine run at.
#pragma once

#include <algorithm>
#include <cmath>
#include <list>

#include "runtime/tuning/race.hpp"

namespace barrier_bench::internal {

class Winners {
 public:
  /// The time of a barrier that is always the same, and that all ranks agree on.
  using Yardstick = std::function<double()>;
  using Tune = std::function<Winner()>;

  /// The one for the present speed. If there is none and it may not tune, that of the nearest.
  Winner& present(const Yardstick& yardstick_ns, const Tune& tune, bool may_tune) {
    double now_ns = yardstick_ns();
    // The first barriers after a pause can be slow.
    if (!is_known(now_ns)) now_ns = yardstick_ns();
    auto nearest = std::ranges::min_element(
        speeds_, {}, [&](const Speed& speed) { return factor(speed.yardstick_ns, now_ns); });
    if (speeds_.empty() || (!is_known(now_ns) && may_tune && speeds_.size() < most_tunings)) {
      nearest = speeds_.insert(speeds_.end(), {tune(), now_ns});
      // If the machine moved meanwhile, this winner is of neither speed.
      if (factor(yardstick_ns(), now_ns) >= moved) nearest->yardstick_ns = HUGE_VAL;
    }
    ++nearest->uses;
    return nearest->winner;
  }

  [[nodiscard]] Choice most_used() const {
    return speeds_.empty() ? Choice{}
                           : std::ranges::max_element(speeds_, {}, &Speed::uses)->winner.choice;
  }

 private:
  /// Well above what an address or a busy neighbour does.
  static constexpr double moved = 1.6;
  static constexpr std::size_t most_tunings = 6;

  struct Speed {
    Winner winner;
    double yardstick_ns;
    std::int64_t uses = 0;
  };

  static double factor(double one, double other) { return std::max(one / other, other / one); }

  [[nodiscard]] bool is_known(double ns) const {
    return std::ranges::any_of(speeds_,
                               [&](auto& speed) { return factor(speed.yardstick_ns, ns) < moved; });
  }

  std::list<Speed> speeds_;
};

}  // namespace barrier_bench::internal

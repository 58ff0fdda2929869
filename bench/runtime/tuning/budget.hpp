// When `tuned` races, and for how long. It depends only on counts of barriers and on times that the
// ranks have agreed on, so all ranks decide alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

namespace barrier_bench::internal {

/// The longest that a race may take, for each doubling of the ranks.
struct Effort {
  const char* name;
  double ns;
  /// The speed-up by which a barrier must beat the one in use. It is higher for a winner that is
  /// stored, which must hold in other launches too.
  double least_lead = 1.01;
  bool includes_plugins = false;

  [[nodiscard]] double for_ranks(int ranks) const { return ns * std::max(1.0, std::log2(ranks)); }
};

inline constexpr Effort quick_effort{"quick", 1e6};
inline constexpr Effort full_effort{"full", 50e6};
inline constexpr Effort thorough_effort{"thorough", 800e6, 1.1, true};

inline Effort effort_named(std::string_view name) {
  return name == quick_effort.name      ? quick_effort
         : name == thorough_effort.name ? thorough_effort
                                        : full_effort;
}

/// At 200 ns saved on each, this many barriers pay ten times for the shortest race of two ranks.
inline constexpr std::uint64_t barriers_before_first_race = 1 << 15;

/// The time that a barrier in a program has earned for racing, and when it is next reviewed.
class RaceBudget {
 public:
  /// `first_review` is a count of barriers.
  explicit RaceBudget(std::uint64_t first_review) : until_review_(first_review) {}

  /// The budget of a barrier that has had its first race during set-up.
  static RaceBudget settled() {
    RaceBudget budget(longest_interval);
    budget.has_raced_ = true;
    return budget;
  }

  [[nodiscard]] std::uint64_t barriers_until_review() const { return until_review_; }

  /// Called at a review, with the time of one barrier of ours and of the library's. Returns how
  /// long to race, or zero if that would be under `least_ns`.
  double earn(double own_ns, double library_ns, double least_ns) {
    // The first race gets a tenth of the time saved, and any a fiftieth of the time in barriers.
    const double saved_ns = has_raced_ ? 0 : library_ns - own_ns;
    credit_ns_ += static_cast<double>(until_review_) * std::max(saved_ns / 10, own_ns / 50);
    passed_ += until_review_;
    until_review_ = std::min(std::max(passed_, until_review_), longest_interval);
    if (credit_ns_ < least_ns) return 0;
    has_raced_ = true;
    return std::exchange(credit_ns_, 0);
  }

 private:
  /// A host may move a virtual machine's CPUs at any time, and another barrier is then the best.
  static constexpr std::uint64_t longest_interval = 1 << 21;

  std::uint64_t until_review_;
  std::uint64_t passed_ = 0;
  double credit_ns_ = 0;
  bool has_raced_ = false;
};

}  // namespace barrier_bench::internal

// Rank 0 directs and the others follow, so ranks cannot disagree on counts or order.
#pragma once

#include <functional>

#include "benchmark/measure/sample_log.hpp"

namespace barrier_bench::internal {

inline constexpr std::int64_t long_sleep_ns = 200'000'000;

/// What rank 0 tells the ranks to do next: one check, sample or probe.
struct Order {
  enum class Kind : std::int32_t {
    /// Sleep until the next order.
    rest,
    quit,
    /// `count` episodes, in which members `first`, `first` + 1, ... are late in turn.
    check_late,
    check_random,
    /// `count` barriers with nothing between them.
    check_tight,
    /// The same, but with a late rank wherever a narrow count may wrap.
    check_long,
    time,
    count_pvars,
    /// For this kind and those below, `subject` is an index into the plan's team sets.
    core_to_core,
    probe_noise,
    /// Between the ranks `first` and `second`, the lower first.
    map_pair,
  };

  Kind kind = Kind::rest;
  /// The round decides which cache lines are used.
  std::int32_t round = 0;
  /// An index into the plan's cases.
  std::size_t subject = 0;
  std::int64_t count = 0;
  std::int32_t first = 0;
  std::int32_t second = 0;
  /// The episodes that the barrier has had before these. A sample passes them first.
  std::int64_t start_age = 0;
  /// For a sample: the episodes between two reads of the clock, and the delay of a late rank.
  std::int64_t per_stretch = 1;
  std::int64_t delay_ns = 0;
  /// For a check: another way of waiting, the words' first value, whether signals interrupt, and
  /// whether sleeps time out only after `long_sleep_ns`.
  std::optional<Wait> wait{};
  std::uint32_t initial_value = 0;
  bool with_signals = false;
  bool with_long_sleeps = false;
  /// The order's number in the launch, which the director sets.
  std::uint32_t serial = 0;

  [[nodiscard]] bool runs_a_case() const { return kind < Kind::core_to_core; }
  [[nodiscard]] bool runs_on_threads(const Plan& plan) const {
    return runs_a_case() && plan.cases[subject].runs_on_threads();
  }
  [[nodiscard]] const TeamSet& team_set_in(const Plan& plan) const {
    return plan.team_sets[runs_a_case() ? plan.cases[subject].team_set : subject];
  }
};

/// What one rank reports once it has carried out an Order.
struct Reply {
  RankTimes times{};
  /// What a check found wrong.
  std::string fault{};
  /// Why the case's barrier could not be built, so that nothing was done.
  std::string obstacle{};
  std::vector<double> pvar_values{};
  /// Only in rank 0's reply: the barrier that `tuned` has chosen.
  Choice choice{};
};

/// Rank 0's handle on all ranks. The checks and the rounds know only this, so a test can run them
/// without MPI, on a clock of its own.
class Director {
 public:
  Director(SampleLog& sample_log, const PvarReader& pvar_reader, Clock time_source = now_ns)
      : log(sample_log), pvars(pvar_reader), clock(time_source) {}
  virtual ~Director() = default;

  /// Has the ranks concerned carry `order` out, while the others sleep, and returns their replies.
  /// A case that cannot start is ruled out in the log, and has no replies.
  [[nodiscard]] std::vector<Reply> give(const Order& order);
  /// Whether a signal has asked the run to stop.
  virtual bool should_stop() = 0;
  /// Tells the user how far the run has come. Most such lines are dropped.
  virtual void show_progress(const std::string& /*line*/) {}

  SampleLog& log;
  const PvarReader& pvars;
  const Clock clock;

 private:
  /// Brings `order` to the ranks, and their replies back.
  virtual std::vector<Reply> carry_out(Order order) = 0;
};

/// Says of each case, by its index in the plan, whether to work on it.
using CaseFilter = std::function<bool(std::size_t)>;
inline bool any_case(std::size_t /*index*/) { return true; }

}  // namespace barrier_bench::internal

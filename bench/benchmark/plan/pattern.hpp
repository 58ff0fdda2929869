// How ranks arrive at a barrier. Each kind is a file in measure/patterns/ that registers one
// PatternKind.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "runtime/execute/prepared_barrier.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/machine/seating.hpp"
#include "runtime/timing/stretches.hpp"
#include "support/registry.hpp"
#include "support/scale.hpp"

namespace barrier_bench::internal {

/// A pattern's parameters, under the keys of result files, such as "delay_ns".
using PatternValues = std::map<std::string, std::int64_t>;

/// One rank's part in a sample.
struct Batch {
  const PatternValues& values;
  std::int64_t episodes;
  int round;
  const Seating& team;
  int member;
  std::uint32_t seed;
  /// The speed of compute(), which is the same on all ranks.
  double steps_per_ns;
  std::int64_t per_stretch = 1;
  /// By how much ranks are late, under a pattern that has a `delay_key`.
  std::int64_t delay_ns = 0;
  Clock clock = now_ns;
};

/// What one rank measured in a sample.
struct RankTimes {
  /// The time of the pattern's loop.
  LoopTime loop{};
  /// What else the pattern's loop has to tell its `reduce`.
  std::vector<std::int64_t> readings{};
  /// This and the following figures are of the whole batch, with its warm-up.
  double wall_ns = 0;
  /// Wall time during which the rank wanted its CPU and did not have it.
  double preempted_ns = 0;
  /// CPU time over wall time.
  double cpu_share = 0;
  /// The CPU time that the other threads of the rank's process took meanwhile.
  double other_threads_ns = 0;

  [[nodiscard]] bool was_preempted() const { return preempted_ns > wall_ns / 10; }
};

/// The loop of the rank that took longest, not counting the stretches that noise held up.
inline const LoopTime& slowest_loop(const std::vector<RankTimes>& ranks) {
  const auto quiet_ns = [](const RankTimes& rank) { return rank.loop.quiet_ns; };
  return std::ranges::max_element(ranks, {}, quiet_ns)->loop;
}

/// What a pattern keeps of one team's samples of a case, for its own figures. It uses the fields
/// that it needs.
struct PatternData {
  bool shares_a_clock = true;
  std::vector<double> by_sample{};
  std::vector<double> percent_by_sample{};
  std::vector<double> by_member{};
  /// By member, then sample: the share of the sample in which the others waited for it alone.
  std::vector<std::vector<double>> lateness{};
  std::int64_t episodes = 0;
};

/// One team's sample, as a pattern makes it of the members' times.
struct Reduced {
  /// The time of all the sample's episodes together.
  LoopTime time;
  /// Single episodes, of which the case gets percentiles.
  std::vector<std::int64_t> durations_ns{};
};

/// A further figure of a case: the median of `values`, or undefined if there are none.
struct Figure {
  /// A `time_per_call` is of the quiet stretches, and gets the barrier's own pauses added.
  enum class Style { number, time_per_call, time_beside_percentiles, member };

  /// The figure's key in result files. With an `interval_key`, its interval is given too.
  std::string key;
  /// The figure's heading in the table, which leaves out a figure without one.
  std::string heading;
  std::vector<double> (*values)(const PatternData&) = [](const PatternData& data) {
    return data.by_sample;
  };
  Style style = Style::number;
  std::string interval_key{};
};

struct PatternParameter {
  std::string name;
  std::int64_t default_value;
  Scale scale = durations;

  [[nodiscard]] std::string key() const {
    return scale.of == Scale::Of::nanoseconds ? name + "_ns" : name;
  }
};

/// The declaration of one pattern: its parameters, its timed loop and its figures.
struct PatternKind {
  std::string name;
  std::vector<PatternParameter> parameters{};
  /// Whether the pattern reads the clock around every barrier, and compares one rank's with
  /// another's.
  bool times_each_call = false;
  bool needs_shared_clock = false;
  /// With `split`, `run` is given a barrier that has a split form.
  Form form = Form::whole;
  /// The key of the value by which ranks are late, if they are. Unless the user gives that value, a
  /// slow barrier gets a longer delay than the default.
  std::string delay_key{};
  /// How many loops of a sample's length `run` times.
  int loops = 1;
  /// The timed loop, on every member of the team.
  RankTimes (*run)(Barrier&, const Batch&);
  /// On rank 0: makes one sample of the members' times.
  Reduced (*reduce)(const std::vector<RankTimes>&, std::int64_t episodes,
                    PatternData&) = [](const std::vector<RankTimes>& ranks, std::int64_t,
                                       PatternData&) { return Reduced{slowest_loop(ranks)}; };
  std::vector<Figure> figures{};
};

/// A kind of pattern, with a value for each of its parameters.
struct Pattern {
  const PatternKind* kind;
  /// The name with only the parameters that the user gave.
  std::string name;
  PatternValues values;
  bool has_given_delay = false;
};

}  // namespace barrier_bench::internal

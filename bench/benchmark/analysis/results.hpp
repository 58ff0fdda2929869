// The figures that reports show, worked out from the samples.
#pragma once

#include "benchmark/analysis/environment.hpp"
#include "benchmark/analysis/findings.hpp"
#include "benchmark/analysis/node_map.hpp"
#include "benchmark/analysis/pauses.hpp"
#include "benchmark/measure/sample_log.hpp"
#include "benchmark/plan/outputs.hpp"

namespace barrier_bench::internal {

struct Warning {
  std::string code;
  std::string message;
  /// The names of the cases that it is about. Empty means all.
  std::vector<std::string> cases{};

  [[nodiscard]] bool touches(const std::string& case_name) const;
};

/// A case in only those rounds in which the machine ran at one of two speeds.
struct AtLevel {
  double core_to_core_ns;
  int rounds;
  double median_ns;
  std::optional<double> speedup;
};

struct Percentile {
  double fraction;
  const char* key;
  const char* heading;
};

inline constexpr std::array<Percentile, 5> percentiles{{{0.5, "p50_ns", "p50 ns"},
                                                        {0.9, "p90_ns", "p90"},
                                                        {0.99, "p99_ns", "p99"},
                                                        {0.999, "p999_ns", "p99.9"},
                                                        {1, "max_ns", "max"}}};

struct CaseResult {
  const Case* planned;
  const TeamSet* team_set;
  const CaseLog* log;
  const NoiseLog* noise;
  /// By round: the quiet time of a barrier, and its own pauses.
  std::vector<double> samples_ns{};
  Pauses pauses{};
  std::optional<Estimate> time_ns{};
  /// The median of the samples as the clock saw them.
  std::optional<double> with_noise_ns{};
  /// False if its episodes are too long to pass between hold-ups, so that its time has noise in it.
  bool escapes_noise = true;
  std::optional<Estimate> speedup{};
  /// The case's time over the core-to-core latency, unless the pattern adds work to it.
  std::optional<Estimate> over_core_to_core{};
  std::optional<double> cpu_share{};
  std::optional<double> core_to_core_ns{};
  /// The next two fields are filled only if the case has a time: the `percentiles` if the pattern
  /// times single episodes, and the pattern's own figures, which are the slowest team's.
  std::vector<double> percentiles_ns{};
  std::vector<std::optional<Estimate>> figures{};
  /// The case at the machine's fast and then its slow speed. Empty if the machine kept its speed.
  std::vector<AtLevel> levels{};
  const Case* same_as = nullptr;

  /// The first case that runs the very same barrier as this one, which may be this one.
  [[nodiscard]] const Case* barrier() const { return same_as != nullptr ? same_as : planned; }
  /// "tree:radix=4", with the "#2" of a repeat.
  [[nodiscard]] std::string short_name() const;
};

/// The analysis of a launch. It points into the log, and is valid until that changes.
struct Results {
  const SampleLog* log;
  Environment environment;
  std::vector<CaseResult> cases{};
  bool complete = false;
  std::string label{};
  RowOptions rows{};
  std::vector<Warning> warnings{};
  std::optional<LibraryFindings> findings{};
  std::optional<NodeMap> map{};
};

Results summarize(const SampleLog& log, const Environment& environment);

/// The time of `one` over that of `other`, round by round. For `claims`, see estimate_median().
std::optional<Estimate> paired_ratio(const CaseResult& one, const CaseResult& other,
                                     int claims = 1);

/// Cases with the same teams, ranks, placement and pattern.
struct Group {
  const CaseResult* baseline;
  /// Fastest first, then those without a time. The very same barrier follows its first case.
  std::vector<const CaseResult*> ranked;

  /// Whether most of even the fastest case's time may be noise, so that the ranking is in doubt.
  [[nodiscard]] bool is_stalled() const;
};

/// Sorts the cases into the groups that are each printed as one table.
std::vector<Group> groups_of(const Results& results);

/// The groups that were timed, are neither oversubscribed nor stalled, and have several ranks
/// unless one was asked for.
std::vector<Group> groups_that_can_name_a_winner(const Results& results);
/// The first of the groups with the most ranks.
const Group& largest_of(const std::vector<Group>& groups);

}  // namespace barrier_bench::internal

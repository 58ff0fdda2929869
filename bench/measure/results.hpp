// The figures that reports show, worked out from the logbook.
#pragma once

#include "library/findings.hpp"
#include "measure/environment.hpp"
#include "measure/logbook.hpp"

namespace barrier_bench {

struct Warning {
  std::string code;
  std::string message;
  /// The cases that it touches, if not all.
  std::vector<std::string> cases{};

  [[nodiscard]] bool touches(const std::string& case_name) const;
};

struct RankMeans {
  double least_ns;
  double mean_ns;
  double most_ns;
  int slowest_rank;
};

/// A case in only those rounds in which the machine ran at one of two speeds.
struct AtLevel {
  double hand_over_ns;
  int rounds;
  double median_ns;
  std::optional<double> speedup;
};

struct CaseResult {
  const Case* spec;
  const Seating* seating;
  const Record* record;
  std::optional<Estimate> time_ns{};
  std::optional<Estimate> speedup{};
  std::optional<double> hand_over_ns{};
  std::optional<Estimate> overhead_ns{};
  std::optional<double> exit_spread_ns{};
  std::optional<RankMeans> rank_means{};
  /// Fast, then slow; or empty if the machine kept its speed.
  std::vector<AtLevel> levels{};

  /// "tree:radix=4", with the "#2" of a repeat.
  [[nodiscard]] std::string short_name() const;
};

/// Points into the logbook, and holds until that changes.
struct Results {
  const Logbook* logbook;
  Environment environment;
  std::vector<CaseResult> cases{};
  bool complete = false;
  std::string label{};
  std::vector<Warning> warnings{};
  std::optional<Findings> findings{};
};

Results summarize(const Logbook& logbook, const Environment& environment);

/// Cases with the same ranks, placement and pattern.
struct Group {
  const CaseResult* baseline;
  /// Fastest first, then those without a time.
  std::vector<const CaseResult*> ranked;
};

std::vector<Group> groups_of(const Results& results);

/// The group that a conclusion should speak of: the first with the most ranks among those that
/// have times and are not oversubscribed.
std::optional<Group> telling_group(const Results& results);

}  // namespace barrier_bench

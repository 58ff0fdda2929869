// What `library` found out: what is known of the library, put together with what was measured.
#pragma once

#include "benchmark/mpi_library/library.hpp"
#include "support/statistics.hpp"

namespace barrier_bench::internal {

struct Results;

/// Who signalled whom in one case.
struct ObservedMessages {
  std::string case_name;
  /// Messages per barrier, by sender and then receiver.
  std::vector<std::vector<double>> matrix;
  std::vector<std::string> matching_schedules;
};

/// A variant's clear lead over the default.
struct Gain {
  int ranks;
  Variant variant;
  double speedup;
  Interval interval;
};

struct LibraryFindings {
  /// The control variables that bear on barriers, with their current values.
  std::vector<std::pair<std::string, std::string>> controls;
  std::vector<Statement> statements;
  std::vector<ObservedMessages> observed;
  /// The environment variables to set. There are none if the default is best.
  std::map<std::string, std::string> advice;
  std::string verdict;
  /// For each rank count that had a CPU for each rank: its winner, if that beats the default.
  std::map<int, std::optional<Gain>> wins;
  /// The gains of the one variant that wins somewhere and loses nowhere, for when one setting must
  /// serve all sizes.
  std::vector<Gain> gains_of_one_variant;
  /// What could not be timed inside this launch, for a team of `suggested_for` ranks.
  std::vector<Suggestion> suggestions;
  int suggested_for = 0;
};

/// What the results of `barrier-bench library` show about the library's barrier, and what to set.
LibraryFindings conclude(const Results& results, const Library& library,
                         const Catalogue& catalogue);

}  // namespace barrier_bench::internal

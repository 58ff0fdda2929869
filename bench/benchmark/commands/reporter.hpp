// Saves and prints a launch's results, however it ends.
#pragma once

#include "benchmark/analysis/results.hpp"
#include "benchmark/report/files.hpp"

namespace barrier_bench::internal {

/// Writes what a subcommand prints on standard output.
using ReportText = std::function<std::string(const Results&)>;

class Reporter {
 public:
  /// Prints `early_warnings` at once. Later results must have them as their first warnings.
  Reporter(const ResultFiles& files, ReportText text, const std::vector<Warning>& early_warnings);

  /// Saves what `results` returns as the partial file, unless the last save was too recent.
  void save_partial_if_due(const std::function<Results()>& results);
  /// Saves the result files and prints the report. Returns the exit status.
  int report_finished(const Results& results);
  /// Saves the partial file, prints the report, and says `why` there is no more.
  void report_cut_short(const Results& results, const std::string& why);

 private:
  /// Prints the new warnings and the report. Returns false if standard output did not take it.
  bool print(const Results& results) const;
  /// Returns false if it failed, of which it warns once.
  bool try_to_save_partial(const Results& results);

  const ResultFiles& files_;
  ReportText text_;
  std::size_t printed_warnings_;
  std::int64_t next_save_ns_ = 0;
  bool warned_of_saving_ = false;
};

}  // namespace barrier_bench::internal

// What `library` found out.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace barrier_bench {

struct Statement {
  /// Seen in this run, or else known from that version's source.
  bool observed;
  std::string text;
};

/// Who signalled whom in one case.
struct ObservedMessages {
  std::string case_name;
  /// Messages per barrier, by sender and then receiver.
  std::vector<std::vector<double>> matrix;
  std::vector<std::string> matching_schedules;
};

struct Findings {
  /// Names and current values.
  std::vector<std::pair<std::string, std::string>> controls;
  std::vector<Statement> statements;
  std::vector<ObservedMessages> observed;
  /// Environment variables; none if the default is best.
  std::map<std::string, std::string> advice;
  std::string verdict;
};

}  // namespace barrier_bench

#pragma once

#include <string>
#include <vector>

namespace barrier_bench {

/// One performance variable in one case.
struct PvarReading {
  std::string name;
  /// The change per barrier, or else the value after the last one.
  bool is_change;
  /// "peer", "index", or the name of the variable whose enum names the elements.
  std::string labelled_by;
  std::vector<std::string> labels;
  /// By rank, then element.
  std::vector<std::vector<double>> values;
};

}  // namespace barrier_bench

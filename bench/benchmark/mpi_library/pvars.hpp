// Records what barriers do to the performance variables that the user asked for.
#pragma once

#include <functional>
#include <memory>

#include "benchmark/mpi_library/library.hpp"

namespace barrier_bench::internal {

/// One performance variable in one case.
struct PvarReading {
  std::string name;
  /// True if the values are changes per barrier, and false if they are those after the last
  /// barrier.
  bool is_change;
  /// "peer", "index", or the name of the variable whose enum names the elements.
  std::string labelled_by;
  std::vector<std::string> labels;
  /// By rank, then element.
  std::vector<std::vector<double>> values;
};

class PvarReader {
 public:
  PvarReader() = default;
  /// Throws an Error that lists the valid names.
  PvarReader(const Library& library, const std::vector<std::string>& names);

  [[nodiscard]] bool empty() const { return watched_.empty(); }

  /// Calls `barrier` that many times. Returns the figures of all variables, one after the other.
  [[nodiscard]] std::vector<double> observe(const std::function<void()>& barrier,
                                            std::int64_t times) const;
  /// Turns what observe() returned on each rank into one reading for each variable.
  [[nodiscard]] std::vector<PvarReading> label(
      const std::vector<std::vector<double>>& by_rank) const;

 private:
  struct Watched {
    std::unique_ptr<PvarHandle> handle;
    PvarReading blank;
  };

  std::vector<Watched> watched_;
};

}  // namespace barrier_bench::internal

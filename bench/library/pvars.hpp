// Records what barriers do to the performance variables that the user asked for.
#pragma once

#include <functional>
#include <memory>

#include "library/library.hpp"
#include "library/pvar_reading.hpp"

namespace barrier_bench {

class PvarReader {
 public:
  /// Throws an Error that lists the valid names.
  PvarReader(const Library& library, const std::vector<std::string>& names);

  [[nodiscard]] bool empty() const { return watched_.empty(); }

  /// Calls `barrier` that many times. Returns the figures of all variables, one after the other.
  [[nodiscard]] std::vector<double> observe(const std::function<void()>& barrier,
                                            std::int64_t times) const;
  /// Takes each rank's observe() apart.
  [[nodiscard]] std::vector<PvarReading> label(
      const std::vector<std::vector<double>>& by_rank) const;

 private:
  struct Watched {
    std::unique_ptr<PvarHandle> handle;
    PvarReading blank;
  };

  std::vector<Watched> watched_;
};

}  // namespace barrier_bench

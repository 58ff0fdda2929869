// A finished profile, and its two forms. docs/profile.md describes them.
#pragma once

#include <string>

#include "drop_in/profile/tally.hpp"

namespace barrier_bench::internal::drop_in {

struct Profile {
  struct Site {
    std::string where;
    /// Those that ever called it. Its times are means over them.
    int ranks = 0;
    Tally::Times times{};
    Tally::Counts counts{};
  };

  /// `visited` has each rank's sites. Sites of one name become one, and the costliest comes first.
  void fill(const Tally& tally, const std::map<SiteId, std::string>& names,
            const std::vector<std::vector<SiteId>>& visited);

  [[nodiscard]] std::string json() const;
  /// A few lines, the answer first.
  [[nodiscard]] std::vector<std::string> summary() const;

  std::string program{};
  std::string algorithm{};
  int ranks = 0;
  int nodes = 1;
  std::int64_t wall_ns = 0;
  std::int64_t calls = 0;
  std::int64_t replaced_calls = 0;
  std::vector<Site> sites{};
};

}  // namespace barrier_bench::internal::drop_in

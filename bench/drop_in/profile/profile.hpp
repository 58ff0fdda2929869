// A tally as users get it. docs/reference.md describes its two forms.
#pragma once

#include <array>

#include "drop_in/profile/tally.hpp"

namespace barrier_bench::internal::drop_in {

struct Profile {
  struct Site {
    std::string where;
    /// How many ranks ever called it. Its times are means over them.
    int ranks = 0;
    Tally::Times times{};
    Tally::Counts counts{};
    /// The part of its own time that was in calls which took far longer than is usual.
    double held_up_ns = 0;
    /// The part that the drop-in would remove.
    double saving_ns = 0;

    [[nodiscard]] double total_ns() const {
      return times.imbalance_ns + times.barrier_ns + times.unsplit_ns;
    }
    /// An unsplit call that ranks reach from different sites is a part of a call at each.
    [[nodiscard]] std::int64_t calls() const;
  };

  /// Takes the figures from `tally`. Sites of one name become one, and the costliest comes first.
  void fill(const Tally& tally, const std::map<SiteId, std::string>& names);
  /// All sites as one, with means over all ranks.
  [[nodiscard]] Site whole() const;
  [[nodiscard]] std::int64_t calls_of(Handling handling) const;

  [[nodiscard]] std::string json() const;
  /// The lines that sum the profile up, and what to do about them.
  [[nodiscard]] std::vector<std::string> findings() const;
  [[nodiscard]] std::string advice() const;

  std::string program{};
  std::string algorithm = "mpi-barrier";
  int ranks = 0;
  int nodes = 1;
  bool naps = false;
  bool complete = true;
  Tally::Run run{};
  std::map<Handling, double> calls{};
  std::vector<Site> sites{};
};

/// A reason for leaving a barrier to the library: its name in a file, and its words.
struct Reason {
  Handling handling;
  const char* name;
  const char* words;
};

inline constexpr std::array reasons{
    Reason{Handling::too_early, "too_early", "before a set-up would pay"},
    Reason{Handling::one_rank, "one_rank", "on communicators of one rank"},
    Reason{Handling::one_rank_per_node, "one_rank_per_node", "with one rank on each node"},
    Reason{Handling::intercommunicator, "intercommunicator", "on intercommunicators"},
    Reason{Handling::other_job, "other_job", "with another job"},
    Reason{Handling::library_won, "library_won", "where the tuning file has it as the winner"},
    Reason{Handling::failed, "failed", "where the set-up failed"},
};

}  // namespace barrier_bench::internal::drop_in

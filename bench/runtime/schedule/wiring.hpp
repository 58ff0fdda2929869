// A barrier as accesses to shared words. The executor runs them, and the model plays them through.
#pragma once

#include "barrier_bench/word_access.hpp"
#include "runtime/schedule/proof.hpp"

namespace barrier_bench::internal {

/// How many shared words each rank owns, and how they are packed.
struct SharedWords {
  std::vector<int> per_rank;
  /// By rank and word, or empty: whether it lies right behind the word before, without padding.
  std::vector<std::vector<bool>> packed{};

  /// Throws Error unless there is such a word.
  void require(int owner, int index) const;
  /// In bytes: where each of a rank's words begins, and then where they end.
  [[nodiscard]] std::vector<std::size_t> offsets(int rank, int padding) const;
};

inline constexpr int word_bytes = 4;

struct Wiring {
  SharedWords words;
  /// By rank.
  std::vector<WordAccesses> accesses;
};

/// How signals become flags.
struct Flags {
  /// One flag for all signals of a step, and not one for each.
  bool pull = false;
  /// The flags that a rank alone awaits in a step share a cache line.
  bool packed = false;
  /// The flags that a rank awaits in a step are polled together.
  bool swept = false;
};

/// Turns a proved schedule into stores and awaits on flags. A flag is owned by its reader, or by
/// one of its readers.
Wiring wire(const TeamSchedule& schedule, const Proof& proof, Flags flags = {});

}  // namespace barrier_bench::internal

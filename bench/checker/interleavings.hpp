// Runs a barrier under the Relacy model checker, in random interleavings and with the stale reads
// that C++ allows. Relacy's macros and its `new` are kept to a library of its own, so nothing that
// passes through here may own memory.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <span>

namespace barrier_bench::model {

inline constexpr int most_ranks = 4;
/// The most words that a barrier may have, together with their counts of sleepers.
inline constexpr int most_words = 512;

struct Line {
  /// Null before a rank's first access.
  const char* file = nullptr;
  unsigned number = 0;
};

/// One half of an ordering, at one line of the source.
struct Ordering {
  Line line;
  bool is_acquire;
};

inline bool contains(std::span<const Ordering> orderings, const Ordering& wanted) {
  return std::ranges::any_of(orderings, [&](const Ordering& each) {
    return each.line.number == wanted.line.number && each.is_acquire == wanted.is_acquire &&
           std::strcmp(each.line.file, wanted.line.file) == 0;
  });
}

/// A set of orderings. Those past the first 64 are left out.
struct Orderings {
  std::array<Ordering, 64> items{};
  std::size_t count = 0;

  [[nodiscard]] std::span<const Ordering> all() const { return std::span(items).first(count); }
};

/// The barrier under test, for all its ranks.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual void set_up() = 0;
  virtual void wait(int rank) = 0;
  virtual void tear_down() = 0;
};

/// What the model checker is to try.
struct Search {
  int ranks = 2;
  int episodes = 3;
  int interleavings = 5000;
  /// Orderings that are taken away or added, without touching the source.
  std::span<const Ordering> weakened{};
  std::span<const Ordering> strengthened{};
  /// The three switches below are for the tests, which hold our own barriers to more than `verify`
  /// does.
  bool ignores_fence_processor = false;
  bool drops_wake_ups = false;
  bool sleeps_without_looking = false;
};

enum class Verdict { correct, raced, left_early, stuck, too_long };

/// What the model checker found, and where each rank was by then.
struct Outcome {
  Verdict verdict = Verdict::correct;
  /// After a race or an early exit: `rank` had left this episode, and missed what `other` did.
  int rank = 0;
  int other = 0;
  int episode = 0;
  struct Rank {
    Line latest;
    bool is_inside = false;
    bool is_asleep = false;
  };
  std::array<Rank, most_ranks> ranks{};
  /// The orderings that the search came across, and those that a line could have had and lacks.
  Orderings present{};
  Orderings absent{};
};

/// Tries interleavings until the first fault. Plain data are written before each episode and read
/// after it.
Outcome explore(Subject& subject, const Search& search);

/// Stands in for std::atomic_thread_fence.
void fence(std::memory_order order);

}  // namespace barrier_bench::model

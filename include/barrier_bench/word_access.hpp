// What a barrier does to its shared words in one episode. The model predicts its time from that.
#pragma once

#include <utility>
#include <vector>

namespace barrier_bench {

struct WordAccess;
/// One rank's accesses, in order.
using WordAccesses = std::vector<WordAccess>;

/// An access to word `index` of those that rank `owner` asked for.
struct WordAccess {
  enum class Kind { store, await, add };

  static WordAccess store(int owner, int index) { return {Kind::store, owner, index}; }
  /// Waits until the word has had all its `writes` of this episode.
  static WordAccess await(int owner, int index, int writes = 1) {
    return {Kind::await, owner, index, writes};
  }
  /// One of `writes` adds. Whoever makes the last goes on with `if_last`, the others with
  /// `otherwise`, and then all with what follows the add.
  static WordAccess add(int owner, int index, int writes, WordAccesses if_last = {},
                        WordAccesses otherwise = {}) {
    return {Kind::add, owner, index, writes, std::move(if_last), std::move(otherwise)};
  }

  Kind kind;
  int owner;
  int index;
  int writes = 1;
  WordAccesses if_last{};
  WordAccesses otherwise{};
  /// An await that is polled together with the one before it.
  bool swept = false;
};

}  // namespace barrier_bench

// Lists that files add themselves to, so that a new entry is one file and its line in the build.
#pragma once

#include <utility>
#include <vector>

namespace barrier_bench::internal {

/// Keeps `value` for ever, for a static that a program's exit handlers and static destructors may
/// still need.
template <class Value>
Value& never_destroyed(Value value) {
  return *new Value(std::move(value));
}

/// All entries of that type, in the order of the build's list of files. It is complete once main
/// has begun.
template <class Entry>
std::vector<Entry>& registered() {
  static auto& entries = never_destroyed(std::vector<Entry>());
  return entries;
}

template <class Entry>
struct Register {
  explicit Register(Entry entry) { registered<Entry>().push_back(std::move(entry)); }
};

}  // namespace barrier_bench::internal

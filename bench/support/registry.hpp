// Lists that files add themselves to, so that a new entry is one file and its line in the build.
#pragma once

#include <utility>
#include <vector>

namespace barrier_bench::internal {

/// In the order of the build's list of files. Whole once main has begun.
template <class Entry>
std::vector<Entry>& registered() {
  // Never destroyed: a program may use barriers in its own static destructors.
  static auto* const entries = new std::vector<Entry>;
  return *entries;
}

template <class Entry>
struct Register {
  explicit Register(Entry entry) { registered<Entry>().push_back(std::move(entry)); }
};

}  // namespace barrier_bench::internal

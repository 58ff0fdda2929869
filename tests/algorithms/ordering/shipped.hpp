// The shipped barriers, for the tests on threads and in the model checker.
#pragma once

#include "checker/thread_team.hpp"
#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal {

/// Each algorithm at a radix that makes four threads a tree, and each kind of flags and of layers.
inline std::vector<std::string> shared_memory_barriers() {
  const Catalogue catalogue;
  std::vector<std::string> names{
      "all-to-all:flags=pull:padding=4",        "all-to-all:flags=push-swept",
      "linear:flags=pull-packed-swept",         "tournament:flags=pull:radix=2",
      "layered:flags=push-packed:levels=g2-x2", "layered:flags=pull:levels=x2-g2:release=flat",
      "combining-tree:radix=2:release=flat"};
  for (AlgorithmSpec spec : catalogue.all()) {
    for (const char* const name : {"radix", "size"}) {
      if (spec.resolved(Transport::shm).contains(name)) spec.given[name] = 2;
    }
    names.push_back(spec.name());
  }
  return names;
}

/// The second episode takes a word past 2^32.
inline constexpr std::uint32_t just_below_wrap = UINT32_MAX - 1;

}  // namespace barrier_bench::internal

// The parts that tree-shaped barriers share.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "barrier_bench/schedule.hpp"

namespace barrier_bench {

struct TreeNode {
  std::optional<int> parent;
  std::vector<int> children;
};

/// Node `index` of a tree of `size` nodes that are numbered level by level.
inline TreeNode heap_node(int index, int size, int radix) {
  TreeNode node;
  if (index > 0) node.parent = (index - 1) / radix;
  for (int j = 1; j <= radix && index * radix + j < size; ++j) {
    node.children.push_back(index * radix + j);
  }
  return node;
}

/// The node with its children in reverse, so that a release goes first to the child that arrives
/// last, whose subtree is the largest or farthest.
inline TreeNode with_children_reversed(const TreeNode& node) {
  return {node.parent, {node.children.rbegin(), node.children.rend()}};
}

/// Await the children, report to the parent, await the release, pass it on.
inline Schedule gather_and_release(const TreeNode& arrival, const TreeNode& wake_up) {
  Schedule steps;
  if (!arrival.children.empty()) steps.push_back({.await = arrival.children});
  if (arrival.parent && wake_up.parent) {
    steps.push_back({.signal = {*arrival.parent}, .await = {*wake_up.parent}});
  }
  if (!wake_up.children.empty()) steps.push_back({.signal = wake_up.children});
  return steps;
}

/// The ranks under each smallest object that joins several cores, which is mostly a cache, in parts
/// of at most `size`.
inline std::vector<std::vector<int>> cache_groups(const Locality& locality, int size) {
  auto core = std::ranges::find(locality, "Core", &Level::name);
  if (core == locality.end()) core = locality.begin();
  auto cache = core;
  while (cache + 1 != locality.end() && cache->leader == core->leader) ++cache;

  std::map<int, std::vector<int>> sharers;
  for (int rank = 0; rank < std::ssize(cache->leader); ++rank)
    sharers[cache->leader[rank]].push_back(rank);
  std::vector<std::vector<int>> groups;
  for (const auto& [leader, ranks] : sharers) {
    for (int place = 0; place < std::ssize(ranks); ++place) {
      if (place % size == 0) groups.emplace_back();
      groups.back().push_back(ranks[place]);
    }
  }
  return groups;
}

inline Parameter radix_parameter(std::string summary, int default_value) {
  return {"radix", std::move(summary), default_value, /*minimum=*/2, /*maximum=*/1024};
}

}  // namespace barrier_bench

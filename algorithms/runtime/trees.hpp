// The parts that tree-shaped barriers share.
#pragma once

#include <optional>

#include "barrier_bench/schedule.hpp"

namespace barrier_bench {

struct TreeNode {
  std::optional<int> parent;
  std::vector<int> children;
};

/// Node `index` of a tree of `size` nodes that are numbered level by level.
TreeNode heap_node(int index, int size, int radix);

/// For releasing first the child that arrives last, whose subtree is the largest or farthest.
TreeNode with_children_reversed(TreeNode node);

/// Await the children, report to the parent, await the release, pass it on.
Schedule gather_and_release(const TreeNode& arrival, const TreeNode& wake_up);

Parameter radix_parameter(std::string summary, int default_value);

}  // namespace barrier_bench

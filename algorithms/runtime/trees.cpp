#include "runtime/trees.hpp"

#include <algorithm>

namespace barrier_bench {

TreeNode heap_node(int index, int size, int radix) {
  TreeNode node;
  if (index > 0) node.parent = (index - 1) / radix;
  for (int j = 1; j <= radix && index * radix + j < size; ++j) {
    node.children.push_back(index * radix + j);
  }
  return node;
}

TreeNode with_children_reversed(TreeNode node) {
  std::ranges::reverse(node.children);
  return node;
}

Schedule gather_and_release(const TreeNode& arrival, const TreeNode& wake_up) {
  Schedule steps;
  if (!arrival.children.empty()) steps.push_back({.await = arrival.children});
  if (arrival.parent && wake_up.parent) {
    steps.push_back({.signal = {*arrival.parent}, .await = {*wake_up.parent}});
  }
  if (!wake_up.children.empty()) steps.push_back({.signal = wake_up.children});
  return steps;
}

Parameter radix_parameter(std::string summary, int default_value) {
  return {.name = "radix",
          .summary = std::move(summary),
          .default_value = default_value,
          .minimum = 2,
          .maximum = 1024};
}

}  // namespace barrier_bench

// Gather up a tree in which rank r's parent is (r - 1) / radix, then release down the same tree.
// 2(n - 1) signals, in chains of twice the tree's height.
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

Schedule tree(const Participant& self) {
  const TreeNode node = heap_node(self.rank, self.size, self.integer("radix"));
  return gather_and_release(node, node);
}

const RegisterSchedule tree_registration({
    .name = "tree",
    .summary = "Gather up a balanced tree, release down it",
    .parameters = {radix_parameter("children of a rank", 2)},
    .schedule = tree,
});

}  // namespace
}  // namespace barrier_bench

// A tree that follows the machine. At each level, from the core outwards, the leaders of the
// groups inside one object gather along a small tree, and only the lowest of them goes on.
//
// k objects of a level are joined by 2(k - 1) signals, the fewest that any barrier can do with.
// A level that groups nothing new costs nothing.
#include <algorithm>
#include <numeric>

#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

Schedule hierarchical(const Participant& self) {
  const int radix = self.integer("radix");
  std::vector<int> leaders(self.size);
  std::iota(leaders.begin(), leaders.end(), 0);

  TreeNode node;
  for (const Level& level : self.locality) {
    std::vector<int> group;
    std::ranges::copy_if(leaders, std::back_inserter(group),
                         [&](int rank) { return level.leader[rank] == level.leader[self.rank]; });
    const auto place = static_cast<int>(std::ranges::find(group, self.rank) - group.begin());
    const TreeNode local = heap_node(place, static_cast<int>(group.size()), radix);
    for (const int child : local.children) node.children.push_back(group[child]);
    if (local.parent) {
      node.parent = group[*local.parent];
      break;
    }
    std::erase_if(leaders, [&](int rank) { return level.leader[rank] != rank; });
  }
  return gather_and_release(node, with_children_reversed(node));
}

const RegisterSchedule hierarchical_registration({
    .name = "hierarchical",
    .summary = "Gather to a leader at each level of the machine, release the same way",
    .parameters = {radix_parameter("children of a rank inside a group", 4)},
    .schedule = hierarchical,
});

}  // namespace
}  // namespace barrier_bench

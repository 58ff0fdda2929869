// The tournament of Hensgen, Finkel and Manber, 1988, with the release along a tree that
// Mellor-Crummey and Scott gave it in 1991, for any radix.
//
// In each round `radix` ranks meet and the lowest wins, which makes a k-nomial tree. The champion
// releases along the same tree. 2(n - 1) signals, in chains of at most 2 ceil(log_radix n).
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

Schedule tournament(const Participant& self) {
  const int radix = self.integer("radix");
  TreeNode node;
  for (int stride = 1; stride < self.size; stride *= radix) {
    const int winner = self.rank - self.rank % (stride * radix);
    if (winner != self.rank) {
      node.parent = winner;
      break;
    }
    for (int j = 1; j < radix && self.rank + j * stride < self.size; ++j) {
      node.children.push_back(self.rank + j * stride);
    }
  }
  return gather_and_release(node, with_children_reversed(node));
}

const RegisterSchedule tournament_registration({
    .name = "tournament",
    .summary = "Rounds with a fixed winner: a k-nomial tree, up and down",
    .parameters = {radix_parameter("ranks that meet in a round", 2)},
    .schedule = tournament,
});

}  // namespace
}  // namespace barrier_bench

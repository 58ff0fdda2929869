// A star: everybody reports to rank 0, which then releases everybody. 2(n - 1) signals in chains
// of two, all through one rank.
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

Schedule linear(const Participant& self) {
  const TreeNode node = heap_node(self.rank, self.size, /*radix=*/self.size);
  return gather_and_release(node, node);
}

const RegisterSchedule linear_registration({
    .name = "linear",
    .summary = "A star round rank 0",
    .schedule = linear,
});

}  // namespace
}  // namespace barrier_bench

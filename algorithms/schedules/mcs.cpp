// Mellor-Crummey and Scott, "Algorithms for scalable synchronization on shared-memory
// multiprocessors", 1991.
//
// Ranks arrive up a 4-ary tree and are woken down a binary one: a parent can await children in
// any order, but must wake them one after the other. 2(n - 1) signals.
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

Schedule mcs(const Participant& self) {
  return gather_and_release(heap_node(self.rank, self.size, 4), heap_node(self.rank, self.size, 2));
}

const RegisterSchedule mcs_registration({
    .name = "mcs",
    .summary = "4-ary arrival tree, binary wake-up tree",
    .schedule = mcs,
});

}  // namespace
}  // namespace barrier_bench

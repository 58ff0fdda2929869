// Everybody signals everybody, in one step: the least depth and the most signals, n(n - 1).
// With flags=pull that is n stores.
#include "barrier_bench/schedule.hpp"

namespace barrier_bench {
namespace {

Schedule all_to_all(const Participant& self) {
  if (self.size == 1) return {};
  Step step;
  // Starting from the neighbour keeps the ranks from all turning to rank 0 at once.
  for (int distance = 1; distance < self.size; ++distance) {
    step.signal.push_back((self.rank + distance) % self.size);
    step.await.push_back((self.rank - distance + self.size) % self.size);
  }
  return {step};
}

const RegisterSchedule all_to_all_registration({
    .name = "all-to-all",
    .summary = "Everybody signals everybody",
    .schedule = all_to_all,
});

}  // namespace
}  // namespace barrier_bench

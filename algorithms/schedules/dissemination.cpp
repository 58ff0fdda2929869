// Hensgen, Finkel and Manber, "Two algorithms for barrier synchronization", 1988.
//
// In step s, rank r signals r + j * radix^s and awaits r - j * radix^s (mod n), for 0 < j < radix.
// It has then heard of the radix^(s+1) ranks that end with itself, so ceil(log_radix n) steps do.
#include "barrier_bench/schedule.hpp"

namespace barrier_bench {
namespace {

Schedule dissemination(const Participant& self) {
  const int radix = self.integer("radix");
  Schedule steps;
  for (int stride = 1; stride < self.size; stride *= radix) {
    Step& step = steps.emplace_back();
    for (int j = 1; j < radix && j * stride < self.size; ++j) {
      step.signal.push_back((self.rank + j * stride) % self.size);
      step.await.push_back((self.rank - j * stride + self.size) % self.size);
    }
  }
  return steps;
}

const RegisterSchedule dissemination_registration({
    .name = "dissemination",
    .summary = "Everybody signals ahead at growing distances; no release phase",
    .parameters = {{.name = "radix",
                    .summary = "factor by which the distance grows",
                    .default_value = 2,
                    .minimum = 2,
                    .maximum = 1024}},
    .schedule = dissemination,
});

}  // namespace
}  // namespace barrier_bench

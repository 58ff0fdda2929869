// A plug-in: a token goes round a ring of ranks to gather them, and round again to release them.
//
//   barrier-bench explain --plugin ring_plugin.cpp -a ring --ranks 4
//   mpiexec -n 2 barrier-bench --plugin ring_plugin.cpp -a ring,dissemination
#include <barrier_bench/schedule.hpp>

namespace {

using barrier_bench::Participant;
using barrier_bench::Schedule;

Schedule ring(const Participant& self) {
  if (self.size == 1) return {};
  const int next = (self.rank + 1) % self.size;
  const int previous = (self.rank + self.size - 1) % self.size;

  Schedule steps;
  for (int lap = 0; lap < self.integer("laps"); ++lap) {
    if (self.rank == 0) {
      steps.push_back({.signal = {next}, .await = {previous}});
    } else {
      steps.push_back({.await = {previous}});
      steps.push_back({.signal = {next}});
    }
  }
  return steps;
}

const barrier_bench::RegisterSchedule registration({
    .name = "ring",
    .summary = "A token that goes round the ranks",
    .parameters = {{.name = "laps",
                    .summary = "one is too few, as the proof will tell you",
                    .default_value = 2,
                    .minimum = 1,
                    .maximum = 4}},
    .schedule = ring,
});

}  // namespace

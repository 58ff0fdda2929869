#include "drop_in/profile/node_clock.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// A reading of the processor's counter and of the system's clock, taken close together.
struct BothClocks {
  std::int64_t ticks;
  std::int64_t ns;
  std::int64_t ticks_apart;
};

/// Reads both clocks at one moment. It takes the closest of a few tries, since an interrupt may
/// come between the two.
BothClocks read_both() {
  std::array<BothClocks, 5> tries{};
  for (auto& [ticks, ns, ticks_apart] : tries) {
    ticks = read_after_loads(Ticks::of_counter);
    ns = now_ns();
    ticks_apart = read_after_loads(Ticks::of_counter) - ticks;
  }
  return std::ranges::min(tries, {}, &BothClocks::ticks_apart);
}

/// The processor's counter, timed against the system's clock, if the kernel itself trusts that
/// counter. Otherwise, the system's clock.
NodeClock best_clock() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  if (source != counter_as_clock_source) return {};
  const BothClocks first = read_both();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const BothClocks second = read_both();
  const double ns_per_tick =
      static_cast<double>(second.ns - first.ns) / static_cast<double>(second.ticks - first.ticks);
  return {Ticks::of_counter, first.ticks,
          std::llround(std::ldexp(ns_per_tick, NodeClock::fraction_bits))};
}

}  // namespace

NodeClock NodeClock::agreed_in(MPI_Comm node) {
  return from_first_rank(node, rank_in(node) == 0 ? best_clock() : NodeClock());
}

}  // namespace barrier_bench::internal::drop_in

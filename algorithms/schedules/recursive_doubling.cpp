// Brooks, "The butterfly barrier", 1986, with the usual fold for other counts than powers of two.
//
// The first P ranks, P the largest power of two, exchange with r xor 2^s in step s. A rank from P
// up reports to r - P before that and is released by it afterwards. log2(P) steps, plus two.
#include <bit>

#include "barrier_bench/schedule.hpp"

namespace barrier_bench {
namespace {

Schedule recursive_doubling(const Participant& self) {
  const int power = static_cast<int>(std::bit_floor(static_cast<unsigned>(self.size)));
  if (self.rank >= power) return {{.signal = {self.rank - power}, .await = {self.rank - power}}};

  const int folded = self.rank + power;
  Schedule steps;
  if (folded < self.size) steps.push_back({.await = {folded}});
  for (int bit = 1; bit < power; bit *= 2) {
    steps.push_back({.signal = {self.rank ^ bit}, .await = {self.rank ^ bit}});
  }
  if (folded < self.size) steps.push_back({.signal = {folded}});
  return steps;
}

const RegisterSchedule recursive_doubling_registration({
    .name = "recursive-doubling",
    .summary = "Pairwise exchanges along a butterfly",
    .schedule = recursive_doubling,
});

}  // namespace
}  // namespace barrier_bench

#include "barrier_bench/waiter.hpp"

#include "runtime/waiting.hpp"

namespace barrier_bench {
namespace {

// Often enough to keep a large MPI transfer near its usual speed.
constexpr std::uint32_t spins_between_progress = 1000;
// Several times what a yield costs, so a wait that was about to end loses little by it.
constexpr std::uint32_t spins_before_yielding = 200;
constexpr std::int64_t longest_sleep_ns = 1'000'000;

}  // namespace

Waiter::Waiter(const Waiting& waiting) : progress_(waiting.progress) {
  switch (waiting.wait) {
    case Wait::spin:
      spins_between_rests_ = spins_between_progress;
      break;
    case Wait::spin_then_yield:
      spins_between_rests_ = spins_before_yielding;
      [[fallthrough]];
    case Wait::yield:
      rest_ = Rest::yield;
      break;
    case Wait::sleep:
      rest_ = Rest::sleep;
      break;
  }
}

std::uint32_t Waiter::rest(Word& word, std::uint32_t seen) const {
  if (rest_ == Rest::sleep && word.sleep_while(seen, longest_sleep_ns)) return 0;
  progress_();
  if (rest_ != Rest::yield) return 0;
  yield_processor();
  return spins_between_rests_;
}

}  // namespace barrier_bench

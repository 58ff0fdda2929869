#include "runtime/shm/waiting.hpp"

#include <algorithm>
#include <thread>

#include "runtime/machine/clock.hpp"

namespace barrier_bench {

using namespace internal;

namespace {

// Often enough to keep a large MPI transfer near its usual speed.
constexpr std::uint32_t spins_between_progress = 1000;
// About the least that a message takes, so one that is sent as the wait begins is not kept waiting.
constexpr std::uint32_t spins_before_first_progress = 6;
// A library may need several turns of progress to act on what came during a nap.
constexpr std::uint32_t rests_between_naps = 8;
// A few pauses' worth. An answer that takes longer comes from so far that a pause is fine enough.
constexpr std::uint32_t quick_ticks = 128;
constexpr std::int64_t longest_sleep_ns = 1'000'000;

/// A neighbour that never gives way in turn keeps the CPU for a whole time slice, which the
/// library's barrier would not have lost. So a rank that a yield kept away that long spins for
/// about an eighth of the time before its next.
class Patience {
 public:
  [[nodiscard]] std::uint32_t rests() const { return rests_; }

  void yield() {
    constexpr std::int64_t typical_rest_ns = 32;
    constexpr std::int64_t shortest_slice_ns = 1'000'000;
    constexpr std::int64_t longest_slice_ns = 8'000'000;
    const std::int64_t start = now_ns();
    yield_processor();
    const std::int64_t absent_ns = std::min(now_ns() - start, longest_slice_ns);
    rests_ = std::max(rests_ / 2, rests_between_yields);
    if (absent_ns < shortest_slice_ns) return;
    rests_ = std::max(rests_, static_cast<std::uint32_t>(absent_ns / 8 / typical_rest_ns));
  }

 private:
  std::uint32_t rests_ = rests_between_yields;
};

}  // namespace

std::int64_t internal::nap_ns(std::int64_t waited_ns) {
  return waited_ns < longest_sleep_ns ? 0 : std::min(waited_ns / 32, longest_sleep_ns);
}

void internal::give_way(Wait wait, bool crowded, Waited& waited) {
  if (++waited.rests < rests_between_yields && !crowded) return;
  if (wait == Wait::nap) {
    const std::int64_t now = now_ns();
    if (waited.since_ns == 0) waited.since_ns = now;
    if (const std::int64_t length = nap_ns(now - waited.since_ns); length > 0) {
      if (waited.rests % rests_between_naps == 0)
        std::this_thread::sleep_for(std::chrono::nanoseconds(length));
      return;
    }
  }
  thread_local Patience patience;
  if (waited.rests < patience.rests() && !crowded) return;
  waited.rests = 0;
  crowded ? yield_processor() : patience.yield();
}

const std::vector<Poll>& internal::all_polls() {
  static const std::vector<Poll> polls = [] {
    std::vector<Poll> all;
    for (const auto& [read, name] : {std::pair<Poll::Read, std::string>{Poll::Read::load, "load"},
                                     {Poll::Read::prefetch, "prefetch"},
                                     {Poll::Read::rmw, "rmw"}}) {
      for (const std::uint32_t pauses : {1U, 0U, 2U, 4U, 8U}) {
        all.push_back({pauses == 1 ? name : name + "-" + std::to_string(pauses), read, pauses, 0});
      }
      for (const std::uint32_t ticks : {16U, 24U, 32U, 48U, 64U}) {
        all.push_back({name + "-" + std::to_string(ticks) + "t", read, 1, ticks});
      }
    }
    return all;
  }();
  return polls;
}

const Poll& internal::poll_named(const std::string& name) {
  return *std::ranges::find(all_polls(), name, &Poll::name);
}

Waiter::Waiter(const Waiting& waiting)
    : pauses_(waiting.poll.pauses),
      ticks_(waiting.poll.ticks),
      quick_polls_(ticks_ > 0 ? quick_ticks / ticks_ : 0),
      adds_(waiting.poll.read == Poll::Read::rmw),
      prefetches_(waiting.poll.read == Poll::Read::prefetch),
      progress_(waiting.progress) {
  switch (waiting.wait) {
    case Wait::spin:
      spins_between_rests_ = spins_between_progress / std::max(pauses_, 1U);
      break;
    case Wait::adaptive:
    case Wait::nap:
      rest_ = waiting.wait == Wait::nap ? Rest::nap : Rest::adaptive;
      if (waiting.crowded) break;
      spins_between_rests_ =
          std::max({spins_before_first_progress / std::max(pauses_, 1U), quick_polls_, 1U});
      break;
    case Wait::yield:
      rest_ = Rest::yield;
      break;
    case Wait::sleep:
      rest_ = Rest::sleep;
      break;
  }
}

std::uint32_t Waiter::rest(Word& word, std::uint32_t seen, Waited& waited) const {
  if (rest_ == Rest::adaptive || rest_ == Rest::nap) {
    const Wait wait = rest_ == Rest::nap ? Wait::nap : Wait::adaptive;
    if (spins_between_rests_ == 0) {
      // On a shared CPU a turn may yield too, as Open MPI's does. So a look follows each.
      waited.has_turned = !waited.has_turned;
      if (!waited.has_turned) give_way(wait, /*crowded=*/true, waited);
      if (waited.has_turned && progress_) progress_();
      return 0;
    }
    // A turn takes about as long as a pause, and stands in for one.
    for (std::uint32_t left = std::max(pauses_, 1U); left > 0; --left) {
      if (progress_) progress_();
      give_way(wait, /*crowded=*/false, waited);
    }
    return spins_between_rests_;
  }
  if (rest_ == Rest::sleep && word.sleep_while(seen, longest_sleep_ns)) return 0;
  if (progress_) progress_();
  if (rest_ == Rest::yield) yield_processor();
  return 0;
}

std::uint32_t Waiter::rest(Word& word, std::uint32_t seen) const {
  // They do not tell one wait from the next, and so never nap.
  thread_local Waited waited;
  waited.since_ns = 0;
  return rest(word, seen, waited);
}

}  // namespace barrier_bench

#include "runtime/execute/waiting.hpp"

#include <algorithm>
#include <thread>

#include "runtime/machine/clock.hpp"
#include "support/registry.hpp"

namespace barrier_bench {

using namespace internal;

namespace {

// Progress is called often enough to keep a large MPI transfer near its usual speed.
constexpr std::uint32_t spins_between_progress = 1000;
// These spins last about as long as the fastest message, so one that is sent as the wait begins is
// not kept waiting.
constexpr std::uint32_t spins_before_first_progress = 6;
// A library may need several calls of progress to act on what came during a nap.
constexpr std::uint32_t rests_between_naps = 8;
// The first polls are spaced by ticks, for so many ticks in all. An answer that takes longer comes
// from so far that a pause is fine enough.
constexpr std::uint32_t quick_ticks = 256;
constexpr std::int64_t longest_sleep_ns = 1'000'000;
thread_local std::int64_t sleep_timeout_ns = longest_sleep_ns;

/// Decides how many rests pass between two yields. A neighbour that never yields in turn keeps the
/// CPU for a whole time slice, which the library's barrier would not have lost. So after a yield
/// that lasted that long, the rank spins for about an eighth of that time before its next.
class YieldBackoff {
 public:
  [[nodiscard]] std::uint32_t rests() const { return rests_; }

  /// Yields the CPU, and yields less often from then on if that cost a whole time slice.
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

/// Sleeps now and then, for a small share of the time waited so far. Returns false while the rank
/// should stay awake: at first, and just after the bell has rung.
bool nap(Waited& waited, Word* bell) {
  // This time is enough for all ranks to wake and end the barrier. If the barrier does not end,
  // they sleep again.
  constexpr std::int64_t awake_after_bell_ns = 200'000;
  const std::int64_t now = now_ns();
  if (waited.since_ns == 0) waited.awake_until_ns = (waited.since_ns = now) + longest_sleep_ns;
  const std::uint32_t rings = bell != nullptr ? bell->load(std::memory_order_relaxed) : 0;
  if (std::exchange(waited.rings, rings) != rings)
    waited.awake_until_ns = std::max(waited.awake_until_ns, now + awake_after_bell_ns);
  if (now < waited.awake_until_ns) return false;
  if (waited.rests % rests_between_naps != 0) return true;
  const std::int64_t length = std::min((now - waited.since_ns) / 32, longest_sleep_ns);
  if (bell != nullptr) {
    waited.has_napped = !bell->sleep_while(rings, length);
  } else {
    std::this_thread::sleep_for(std::chrono::nanoseconds(length));
  }
  return true;
}

/// The word that counts the ranks which sleep on `word`.
Word& sleepers_of(Word& word, std::ptrdiff_t offset) {
  return *reinterpret_cast<Word*>(reinterpret_cast<std::byte*>(&word) + offset);
}

}  // namespace

void internal::set_sleep_timeout(std::optional<std::int64_t> ns) {
  sleep_timeout_ns = ns.value_or(longest_sleep_ns);
}

void internal::give_way(Wait wait, bool crowded, Waited& waited, Word* bell) {
  if (++waited.rests < rests_between_yields && !crowded) return;
  if (wait == Wait::nap && nap(waited, bell)) return;
  thread_local YieldBackoff backoff;
  if (waited.rests < backoff.rests() && !crowded) return;
  waited.rests = 0;
  crowded ? yield_processor() : backoff.yield();
}

const std::vector<Poll>& internal::all_polls() {
  static const std::vector<Poll>& polls = never_destroyed([] {
    std::vector<Poll> all;
    for (const auto& [read, name] : {std::pair<Poll::Read, std::string>{Poll::Read::load, "load"},
                                     {Poll::Read::prefetch, "prefetch"},
                                     {Poll::Read::rmw, "rmw"}}) {
      for (const std::uint32_t pauses : {1U, 0U, 2U, 4U, 8U}) {
        all.push_back({pauses == 1 ? name : name + "-" + std::to_string(pauses), read, pauses, 0});
      }
      for (const std::uint32_t ticks : {16U, 24U, 32U, 40U, 48U, 64U}) {
        all.push_back({name + "-" + std::to_string(ticks) + "t", read, 1, ticks});
      }
    }
    return all;
  }());
  return polls;
}

const Poll& internal::poll_named(const std::string& name) {
  return *std::ranges::find(all_polls(), name, &Poll::name);
}

Waiter::Waiter(const Waiting& waiting)
    : pauses_(waiting.poll.pauses),
      multiplications_(waiting.poll.ticks / 2),
      quick_polls_(multiplications_ > 0 ? quick_ticks / waiting.poll.ticks : 0),
      adds_(waiting.poll.read == Poll::Read::rmw),
      prefetches_(waiting.poll.read == Poll::Read::prefetch),
      crowded_(waiting.crowded),
      wait_(waiting.wait),
      sleepers_offset_(waiting.sleepers_offset),
      bell_(waiting.bell),
      progress_(waiting.progress) {
  const std::uint32_t pauses = std::max(pauses_, 1U);
  if (wait_ == Wait::spin) spins_between_rests_ = spins_between_progress / pauses;
  if (is_for_applications(wait_) && !crowded_)
    spins_between_rests_ = std::max({spins_before_first_progress / pauses, quick_polls_, 1U});
}

std::uint32_t Waiter::rest(Word& word, std::uint32_t seen, Waited& waited) const {
  if (!is_for_applications(wait_)) {
    if (wait_ == Wait::sleep && sleep(word, seen)) return 0;
    progress_();
    if (wait_ == Wait::yield) yield_processor();
    return 0;
  }
  if (crowded_) {
    // On a shared CPU a call of progress may yield too, as Open MPI's does. So progress and giving
    // way take turns, with a poll after each.
    waited.progressed_last = !waited.progressed_last;
    waited.progressed_last ? progress_() : give_way(wait_, crowded_, waited, bell_);
  } else {
    // A call of progress takes about as long as a pause, and stands in for one.
    for (std::uint32_t left = std::max(pauses_, 1U); left > 0; --left) {
      progress_();
      give_way(wait_, /*crowded=*/false, waited, bell_);
    }
  }
  if (std::exchange(waited.has_napped, false) && word.load(std::memory_order_relaxed) != seen) {
    bell_->fetch_add(1, std::memory_order_relaxed);
    bell_->wake_sleepers();
  }
  return spins_between_rests_;
}

// Both sides write to the count, which orders them. Either the waker sees the sleeper, or the
// sleeper sees what was stored before, and does not fall asleep.

bool Waiter::sleep(Word& word, std::uint32_t seen) const {
  Word& sleepers = sleepers_of(word, sleepers_offset_);
  sleepers.fetch_add(1, std::memory_order_acquire);
  const bool woken = word.sleep_while(seen, sleep_timeout_ns);
  sleepers.fetch_add(UINT32_MAX, std::memory_order_relaxed);
  return woken;
}

void Waiter::wake_sleepers(Word& word) const {
  if (sleepers_of(word, sleepers_offset_).load_by_adding(std::memory_order_release) != 0)
    word.wake_sleepers();
}

}  // namespace barrier_bench

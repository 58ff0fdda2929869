// Barriers with faults that real ones have had. Only `good` is right.
#include <barrier_bench/team.hpp>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>

using namespace barrier_bench;
using enum std::memory_order;

namespace {

struct TwoWords : Barrier {
  explicit TwoWords(const Team& team)
      : count(team.word(0, 0)), gate(team.word(0, 1)), waiter(team.waiter), size(team.size) {}
  bool is_last() { return count.fetch_add(1, acq_rel) + 1 == size; }

  Word& count;
  Word& gate;
  Waiter waiter;
  std::uint32_t size;
  std::uint32_t episode = 0;
};

// Like the manual's example, it takes the words to start at zero.
struct Good : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    ++episode;
    if (!is_last()) return waiter.await(gate, episode);
    count.store(0, relaxed);
    waiter.publish(gate, episode);
  }
};

// Opens the gate, and only then clears the count.
struct ResetLate : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    ++episode;
    if (!is_last()) return waiter.await(gate, episode);
    waiter.publish(gate, episode);
    count.store(0, relaxed);
  }
};

// The sense outlives the barrier, whose next words start at zero again.
struct StaleSense : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    static std::uint32_t sense = 0;
    const std::uint32_t mine = sense ^= 1;
    if (!is_last()) return waiter.await_until(gate, [mine](auto seen) { return seen == mine; });
    count.store(0, relaxed);
    waiter.publish(gate, mine);
  }
};

// An episode number of so many bits, compared with >=.
template <int bits>
struct Narrow : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    episode = (episode + 1) % (1U << bits);
    if (!is_last()) return waiter.await_until(gate, [this](auto seen) { return seen >= episode; });
    count.store(0, relaxed);
    waiter.publish(gate, episode);
  }
};

// Waits for only 5 microseconds where 16 bits wrap, and is in step again afterwards. So the fault
// shows only if a rank is late in that very episode.
struct Impatient : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    const std::uint32_t target = ++episode * size;
    count.fetch_add(1, acq_rel);
    waiter.wake(count);
    if (episode % (1U << 16) != 0) return waiter.await(count, target);
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(5);
    while (!reached(count.load(acquire), target) && std::chrono::steady_clock::now() < end)
      pause_processor();
  }
};

// All 32 bits, compared with >=. It heeds `initial_value`.
struct Unwrapped : TwoWords {
  explicit Unwrapped(const Team& team) : TwoWords(team) { episode = team.initial_value; }
  void wait() override {
    episode += size;
    count.fetch_add(1, release);
    waiter.wake(count);
    waiter.await_until(count, [this](auto seen) { return seen >= episode; });
  }
};

// No release and no acquire, which x86 forgives.
struct Relaxed : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    episode += size;
    count.fetch_add(1, relaxed);
    while (!reached(count.load(relaxed), episode)) pause_processor();
  }
};

// Takes any return from its own futex for the release. That shows at 3 ranks.
struct Spurious : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    const std::uint32_t before = gate.load(acquire);
    const bool opens = is_last();
    if (opens) count.store(0, relaxed), gate.fetch_add(1, release);
    syscall(SYS_futex, &gate, opens ? FUTEX_WAKE : FUTEX_WAIT, opens ? INT_MAX : before, 0, 0, 0);
  }
};

// Leaves the wake-up out, which a sleep's time-out hides.
struct NoWake : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    ++episode;
    if (!is_last()) return waiter.await(gate, episode);
    count.store(0, relaxed);
    gate.store(episode, release);
  }
};

// Works its episode out by a division, which goes wrong as the count wraps, but not at 2 or 4
// ranks.
struct Dividing : TwoWords {
  using TwoWords::TwoWords;
  void wait() override {
    const std::uint32_t ticket = count.fetch_add(1, acq_rel);
    waiter.wake(count);
    waiter.await(count, (ticket / size + 1) * size);
  }
};

// The registration is a temporary here, and so lies outside the plug-in's own memory.
template <class SomeBarrier>
RegisterBarrier named(const char* name) {
  return RegisterBarrier({.name = name,
                          .words = [](const Participant& self) { return self.rank == 0 ? 2 : 0; },
                          .make = construct<SomeBarrier>});
}

const RegisterBarrier all[] = {
    named<Good>("good"),         named<ResetLate>("reset-late"), named<StaleSense>("stale-sense"),
    named<Narrow<16>>("wrap16"), named<Narrow<20>>("wrap20"),    named<Unwrapped>("wrap32"),
    named<Relaxed>("relaxed"),   named<Spurious>("spurious"),    named<NoWake>("no-wake"),
    named<Dividing>("dividing"), named<Impatient>("impatient"),
};

}  // namespace
